"""The report's page: why each run scores as it does."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from tig_bench.answers import generated_answer
from tig_bench.baselines import run_baselines
from tig_bench.features import PHASES, phase_starts
from tig_bench.prompts import as_state
from tig_bench.report.table import markdown, tables
from tig_bench.runs import Run, Sample, load_runs, percent
from tig_data.actions import BY_KEY, KEYS
from tig_data.bundle.reading import BUILTIN, open_bundle
from tig_data.bundle.sampling import split_of
from tig_data.errors import TigError
from tig_data.files.inputs import PathLike, Paths, as_paths
from tig_data.game import Game, all_games, load_game
from tig_data.view.page import map_of, scene, write_page

ITEMS_PER_RUN = 200
LONGEST_TEXT = 8000


def write_report(runs: Paths, output: PathLike, bundle: PathLike | None = None) -> str:
    """Write the page, and return the Markdown table. Missing baselines are fitted on `bundle`, or the built-in one."""
    found = list({run.path: run for path in as_paths(runs) for run in load_runs(path) if run.is_ours}.values())
    if not found:
        raise TigError(f"{', '.join(map(str, as_paths(runs)))}: no samples of a tig_macro task")
    inputs = [run.path for run in found if run.path]
    found += _missing_baselines(found, bundle)
    data = {
        "tables": tables(found),
        "maps": {game.key: map_of(game) for game in all_games()},
        "runs": [_details(run) for run in sorted(found, key=lambda run: run.is_baseline)],
    }
    write_page(Path(__file__).with_name("report.html"), "Macro action benchmark", data, Path(output), inputs)
    return markdown(found)


def _missing_baselines(runs: Sequence[Run], bundle: PathLike | None) -> list[Run]:
    opened = open_bundle(bundle or BUILTIN)
    on_it = [run for run in runs if run.bundle == opened.title]
    if bundle and not on_it:
        raise TigError(f"{bundle}: no run was scored on this bundle, {opened.title}")
    if not on_it or any(run.is_baseline for run in on_it):
        return []
    longest = max(on_it, key=lambda run: len(run.samples))
    split = split_of(longest.samples[0]["doc"]["match_id"])
    return run_baselines(opened.folder, limit=len(longest.samples), split=split)


def _details(run: Run) -> dict[str, Any]:
    game = load_game(run.samples[0]["doc"]["game"])
    groups: defaultdict[str, defaultdict[str, list[Sample]]] = defaultdict(lambda: defaultdict(list))
    for sample in run.samples:
        doc = sample["doc"]
        role, clock_ms = _role_and_clock(doc["state"])
        facts = {
            "category": BY_KEY[doc["label"]].category,
            "role": role,
            "phase": PHASES[sum(clock_ms >= start for start in phase_starts(game))],
            "won": {True: "won", False: "lost", None: "unknown"}[doc["won"]],
        }
        for name, value in facts.items():
            groups[name][value].append(sample)
    confusion = Counter(tuple(sample["macro_f1"]) for sample in run.samples)
    return {
        "title": f"{run.model}, {'baseline' if run.is_baseline else run.task}, {run.bundle}",
        "game": game.key,
        "size": len(run.samples),
        "names": {key: game.action_name(key) for key in KEYS},
        "groups": {
            name: [
                [value, f"{len(part):,}", percent(run.estimate("acc", part))]
                for value, part in sorted(parts.items(), key=_group_order)
            ]
            for name, parts in groups.items()
        },
        "confusion": [[*pair, count] for pair, count in confusion.items()],
        "items": [_item(sample, game) for sample in run.samples[:ITEMS_PER_RUN]],
    }


@lru_cache(maxsize=2**16)  # runs share their items
def _role_and_clock(text: str) -> tuple[str, int]:
    state = as_state(text)
    return state.main_player.role or "unknown", state.clock_ms


def _group_order(group: tuple[str, object]) -> tuple[int, str]:
    return (PHASES.index(group[0]) if group[0] in PHASES else 0, group[0])


def _item(sample: Sample, game: Game) -> dict[str, Any]:
    doc, reply, state = sample["doc"], sample["filtered_resps"][0], as_state(sample["doc"]["state"])
    text = reply if isinstance(reply, str) else ""
    prompt = sample.get("arguments", {}).get("gen_args_0", {}).get("arg_0")
    label, prediction = sample["macro_f1"]
    return {
        "id": doc["id"],
        "time": state.clock_ms,
        "scene": scene(state, game),
        "label": label,
        "prediction": prediction,
        "problem": None if prediction else generated_answer(prompt, text, doc["candidates"].split()).problem,
        "text": text
        if len(text) <= LONGEST_TEXT
        else f"{text[: LONGEST_TEXT // 2]}\n[...]\n{text[-LONGEST_TEXT // 2 :]}",
    }
