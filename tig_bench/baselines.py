"""Models without language, fitted on a bundle's train split and scored like any other."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tig_bench.answers import likeliest
from tig_bench.features import features, phase
from tig_bench.items import items_of
from tig_bench.metrics import ranking_marks, sample_metrics
from tig_bench.runs import BASELINE_TASK, Run, check_run_folder, save_run
from tig_data.bundle.reading import BUILTIN, open_bundle
from tig_data.errors import TigError, did_you_mean
from tig_data.files.inputs import PathLike
from tig_data.game import Game, load_game

Scores = NDArray[np.float64]  # a row for each state, a column for each candidate
Baseline = Callable[[pl.DataFrame, pl.Series, Sequence[str], Game], Scores]


def random_guess(train: pl.DataFrame, states: pl.Series, candidates: Sequence[str], game: Game) -> Scores:
    return np.random.default_rng(0).random((len(states), len(candidates)))


def most_common(train: pl.DataFrame, states: pl.Series, candidates: Sequence[str], game: Game) -> Scores:
    return np.tile([(train["label"] == key).mean() for key in candidates], (len(states), 1))


def lookup(train: pl.DataFrame, states: pl.Series, candidates: Sequence[str], game: Game) -> Scores:
    """The commonest labels by role, zone and phase. The overall shares break ties and serve unseen cells."""
    state = pl.col("state").struct
    cell = [
        state["main_player"].struct["role"],
        state["main_player"].struct["zone"],
        phase(state["clock_ms"], game).alias("phase"),
    ]
    counts = train.group_by(cell).agg((pl.col("label") == key).sum().alias(key) for key in candidates)
    cells = states.to_frame("state").select(cell)
    found = cells.join(counts, on=cells.columns, how="left", nulls_equal=True, maintain_order="left")
    return most_common(train, states, candidates, game) + np.asarray(found.select(candidates).fill_null(0), np.float64)


def boosting(train: pl.DataFrame, states: pl.Series, candidates: Sequence[str], game: Game) -> Scores:
    from sklearn.ensemble import HistGradientBoostingClassifier

    known = features(train["state"], game)
    useful = [column.name for column in known if column.drop_nulls().n_unique() > 1]
    if not useful or train["label"].n_unique() < 2:
        return most_common(train, states, candidates, game)
    model = HistGradientBoostingClassifier(
        max_iter=80, max_leaf_nodes=24, min_samples_leaf=40, l2_regularization=10, max_features=0.4,
        max_bins=63, early_stopping=False, random_state=0,
    )  # fmt: skip
    model.fit(known.select(useful).to_numpy(), train["label"].to_numpy())
    scores = np.zeros((len(states), len(candidates)))
    columns = [candidates.index(key) for key in model.classes_]
    scores[:, columns] = model.predict_proba(features(states, game).select(useful).to_numpy())
    return scores


BASELINES: dict[str, Baseline] = {
    "random": random_guess,
    "most-common": most_common,
    "lookup": lookup,
    "boosting": boosting,
}


def run_baselines(
    bundle: PathLike = BUILTIN,
    output: PathLike | None = None,
    limit: int | None = None,
    split: str = "test",
    names: Sequence[str] = tuple(BASELINES),
) -> list[Run]:
    """Score the baselines. With `output`, each is saved as a run in a folder of its name."""
    for name in names:
        if name not in BASELINES:
            raise TigError(f"unknown baseline '{name}'{did_you_mean(name, {n: n for n in BASELINES})}")
        if output:
            check_run_folder(Path(output) / name)
    opened = open_bundle(bundle)
    game, candidates = load_game(opened.manifest.game), opened.manifest.candidates
    train = opened.rows("train").select("state", "label").collect()
    states = opened.rows(split).slice(0, limit).select("state").collect().to_series()
    items = items_of(opened, split, limit).to_dicts()
    runs = []
    for name in names:
        samples = []
        for number, (item, scores) in enumerate(
            zip(items, BASELINES[name](train, states, candidates, game), strict=True)
        ):
            answer = likeliest(dict(zip(candidates, scores.tolist(), strict=True)))
            metrics = sample_metrics(item, ranking_marks(answer, item["label"]), answer)
            samples.append({"doc_id": number, "doc": item, "filtered_resps": [", ".join(answer.actions)], **metrics})
        path = save_run(Path(output) / name, name, BASELINE_TASK, samples, {"split": split}) if output else None
        runs.append(Run(name, BASELINE_TASK, path, samples))
    return runs
