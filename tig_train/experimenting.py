"""The paper's table: base, SFT, GRPO and SFT + GRPO, with a control and paired tests."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from tig_bench.baselines import run_baselines
from tig_bench.models import ModelSpec
from tig_bench.report.table import SIMULATED
from tig_bench.running import run
from tig_bench.runs import Run, chance, cluster_of, percent
from tig_bench.statistics import clustered_mean
from tig_data.bundle.reading import BUILTIN, open_bundle
from tig_data.files.inputs import PathLike
from tig_data.files.outputs import new_file
from tig_train.recipe import Config, Recipe, load_recipe
from tig_train.reinforcing import NoSignalError, grpo
from tig_train.supervising import sft

BOTH, CONTROL = "SFT + GRPO", "SFT continued"
TESTS = [("SFT", "base"), ("GRPO", "base"), *((BOTH, other) for other in ("SFT", CONTROL, "lookup", "most-common"))]


def experiment(
    config: Config,
    output: PathLike,
    bundle: PathLike = BUILTIN,
    seeds: Sequence[int] = (0,),
    traces: PathLike | None = None,
    split: str = "test",
    limit: int | None = None,
) -> str:
    """Train and score every arm for each seed, and return the Markdown tables. The same call resumes."""
    recipe, folder, notes = load_recipe(config), Path(output), list[str]()
    task = "tig_macro_zh" if recipe.language == "zh" else "tig_macro"
    arms = defaultdict(list)
    for baseline in run_baselines(bundle, folder / split, limit, split, ["most-common", "lookup"]):
        arms[baseline.model].append(baseline)
    for seed in seeds:
        for arm, model in _models(recipe, folder / f"seed-{seed}", bundle, seed, traces, notes):
            spec = ModelSpec(model, batch_size=recipe.generation_batch, thinking=recipe.thinking)
            scores = folder / split / (f"seed-{seed}-{Path(model).name}" if model != recipe.model else "base")
            arms[arm].append(run(spec, task, bundle, scores, limit, 0, recipe.max_tokens, split))

    opened = open_bundle(bundle)
    caption = f"Bundle {opened.title}, {len(arms['lookup'][0].samples):,} {split} items, in percent."
    caption += " SFT is on a teacher's traces." if traces else " SFT is on labels alone."
    text = "\n\n".join([f"{caption} {SIMULATED * opened.manifest.simulated}".strip(), *_tables(arms), *notes])
    with new_file(folder / f"{split}.md") as path:
        path.write_text(text + "\n", encoding="utf-8")
    return text


def _models(
    recipe: Recipe, folder: Path, bundle: PathLike, seed: int, traces: PathLike | None, notes: list[str]
) -> Iterator[tuple[str, str]]:
    supervised = sft(recipe, bundle, folder / "sft", traces, seed=seed)
    base, start = recipe.starting_model(supervised.folder), str(supervised.folder)
    yield from (("base", base), ("SFT", start))
    if why := _stop_from_base(recipe, bundle, folder / "grpo", base, seed):
        notes.append(f"Seed {seed}: GRPO from the base model stopped, and is scored as the base model: {why}.")
    yield "GRPO", base if why else str(folder / "grpo")
    reinforced = grpo(recipe, bundle, folder / "sft-grpo", model=start, seed=seed)
    yield BOTH, str(reinforced.folder)
    # The control gets as many seconds of training as GRPO took, on other rows than SFT's.
    steps = max(round(supervised.steps * reinforced.seconds / supervised.seconds), 1)
    yield (
        CONTROL,
        str(sft(recipe, bundle, folder / "sft-sft", traces, model=start, seed=seed + 1000, max_steps=steps).folder),
    )


def _stop_from_base(recipe: Recipe, bundle: PathLike, folder: Path, base: str, seed: int) -> str | None:
    """Run GRPO, and return why it stopped, if it did. A resumed experiment does not find that out a second time."""
    attempt = hashlib.sha256(repr((recipe, open_bundle(bundle).title)).encode()).hexdigest()[:16]
    noted = folder / f".stopped-{attempt}"
    if not noted.exists():
        try:
            grpo(recipe, bundle, folder, model=base, seed=seed)
            return None
        except NoSignalError as error:
            with new_file(noted) as path:
                path.write_text(str(error), encoding="utf-8")
    return noted.read_text(encoding="utf-8")


def _tables(arms: dict[str, list[Run]]) -> list[str]:
    """Each item's mark is its mean over the seeds."""
    matches = [cluster_of(sample) for sample in arms["lookup"][0].samples]
    marks = {
        arm: [fmean(each.samples[n]["acc"] for each in runs) for n in range(len(matches))] for arm, runs in arms.items()
    }
    scores = ["| model | acc [95% interval] | by seed |", "| --- | --- | --- |"]
    for arm, runs in arms.items():
        by_seed = ", ".join(f"{100 * each.estimate('acc').mean:.1f}" for each in runs if not each.is_baseline)
        scores.append(f"| {arm} | {percent(clustered_mean(marks[arm], matches))} | {by_seed} |")
    tests = ["| paired difference | points [95% interval] | p |", "| --- | --- | --- |"]
    for one, other in TESTS:
        difference = clustered_mean([a - b for a, b in zip(marks[one], marks[other], strict=True)], matches)
        p = "" if difference.p_value is None else chance(difference.p_value)
        tests.append(f"| {one} minus {other} | {percent(difference, is_share=False)} | {p} |")
    return ["\n".join(scores), "\n".join(tests)]
