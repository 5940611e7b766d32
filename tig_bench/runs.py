"""Saved runs: ours, and those of stock lm-eval with --log_samples."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from tig_bench.statistics import Estimate, clustered_mean, macro_f1
from tig_data.errors import TigError
from tig_data.files.inputs import PathLike, open_bytes
from tig_data.files.json_records import decode_json
from tig_data.files.outputs import new_file

BASELINE_TASK = "tig_macro_baseline"
RESULTS = "results.json"
HEADLINE = ("acc", "acc_any", "acc_norm", "double", "invalid", "unfinished", "out_of_budget")
ITEM_FIELDS = {"id", "match_id", "game", "won", "label", "state", "candidates"}
_SAMPLES = re.compile(r"samples_(?P<task>.+?)(?:_(?P<date>\d{4}-\d\d-\d\dT[\d.-]+))?\.jsonl")

Sample = dict[str, Any]


@dataclass
class Run:
    """One model's samples on one task."""

    model: str
    task: str
    path: Path | None
    samples: list[Sample]

    @property
    def is_ours(self) -> bool:
        return "bundle" in self.samples[0]["doc"] and "macro_f1" in self.samples[0]

    @property
    def is_baseline(self) -> bool:
        return self.task == BASELINE_TASK

    @property
    def bundle(self) -> str | None:
        return str(self.samples[0]["doc"]["bundle"]) if self.is_ours else None

    @property
    def macro_f1(self) -> float:
        return macro_f1(sample["macro_f1"] for sample in self.samples)

    def estimate(self, metric: str, samples: Sequence[Sample] | None = None) -> Estimate:
        samples = self.samples if samples is None else samples
        return clustered_mean([float(sample[metric]) for sample in samples], map(cluster_of, samples))

    def __str__(self) -> str:
        first = self.estimate("acc")
        lines = [
            f"{self.model} on {self.task}, bundle {self.bundle}: {first.items:,} items of {first.clusters:,} matches"
        ]
        lines += [f"  {name:<14}{percent(self.estimate(name))}" for name in HEADLINE if name in self.samples[0]]
        lines.append(f"  {'macro_f1':<14}{100 * self.macro_f1:.1f}")
        return "\n".join([*lines, f"Samples: {self.path}"] if self.path else lines)


def percent(estimate: Estimate, is_share: bool = True) -> str:
    """In percent, with the 95% interval."""
    interval = estimate.share_interval if is_share else estimate.interval
    bounds = f"[{100 * interval[0]:.1f}, {100 * interval[1]:.1f}]" if interval else "(no interval from one match)"
    return f"{100 * estimate.mean:.1f} {bounds}"


def chance(p: float) -> str:
    return "< 0.0001" if p < 0.0001 else f"{p:.4f}"


def item_of(sample: Sample) -> str:
    doc = sample["doc"]
    return str(doc["id"] if "bundle" in doc else sample["doc_id"])


def cluster_of(sample: Sample) -> str:
    """Items of other tasks than ours count as independent."""
    return str(sample["doc"].get("match_id", f"{sample.get('task')}:{sample['doc_id']}"))


def check_run_folder(folder: Path) -> None:
    if folder.is_file():
        raise TigError(f"{folder}: this is a file, and the output is a folder")
    for entry in folder.glob("[!.]*"):
        if entry.name not in (RESULTS, "cache") and not _SAMPLES.fullmatch(entry.name):
            raise TigError(f"{folder}: the folder holds {entry.name}, so it is not that of a run; choose another")


def save_run(folder: Path, model: str, task: str, samples: list[Sample], settings: Mapping[str, Any]) -> Path:
    """Write the samples, and add their summary and settings to the folder's results."""
    run = Run(model, task, folder / f"samples_{task}.jsonl", samples)
    with new_file(folder / f"samples_{task}.jsonl") as path, path.open("wb") as file:
        file.writelines(msgspec.json.encode({"model": model, **sample}) + b"\n" for sample in samples)
    estimates = {name: run.estimate(name)._asdict() for name in HEADLINE if name in samples[0]}
    entry = {"model": model, "bundle": run.bundle, "settings": settings, **estimates, "macro_f1": run.macro_f1}
    earlier = json.loads((folder / RESULTS).read_bytes()) if (folder / RESULTS).exists() else {}
    with new_file(folder / RESULTS) as path:
        path.write_text(json.dumps(earlier | {task: entry}, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    return folder / f"samples_{task}.jsonl"


def load_runs(path: PathLike) -> list[Run]:
    """The runs in a samples file or under a folder. Of a task that lm-eval ran again in one folder, the latest."""
    given = Path(path)
    if not given.exists():
        raise TigError(f"{given}: no such file or folder")
    if given.is_file() and given.suffix != ".json":
        return [_read(given)]
    # lm-eval's results_DATE.json stands for the samples of that date.
    files = given.parent.glob(f"samples_*{given.stem.removeprefix('results')}.jsonl") if given.is_file() else None
    found = sorted(given.rglob("samples_*.jsonl") if files is None else files)
    latest = {(file.parent, name["task"]): file for file in found if (name := _SAMPLES.fullmatch(file.name))}
    if not latest:
        raise TigError(f"{given}: no saved samples; stock lm_eval writes them with --log_samples --output_path DIR")
    return [_read(file) for file in latest.values()]


def load_run(path: PathLike, task: str | None = None) -> Run:
    runs = [run for run in load_runs(path) if task in (None, run.task)]
    if len(runs) != 1:
        raise TigError(f"{path}: holds {len(runs)} runs; name one of its samples files")
    return runs[0]


def _read(path: Path) -> Run:
    name = _SAMPLES.fullmatch(path.name)
    task, samples = name["task"] if name else path.stem, []
    with open_bytes(path) as lines:
        for number, line in enumerate(lines, 1):
            try:
                sample = decode_json(line) if line.strip() else None
            except ValueError as error:
                raise TigError(f"{path}, line {number}: {error}") from None
            if isinstance(sample, dict) and isinstance(sample.get("doc"), dict) and "doc_id" in sample:
                if "bundle" in sample["doc"] and (missing := ITEM_FIELDS - sample["doc"].keys()):
                    raise TigError(f"{path}, line {number}: the sample's doc has no '{min(missing)}'")
                samples.append(sample | {"task": task})
            elif line.strip():
                raise TigError(f"{path}, line {number}: not an lm-eval sample, which has 'doc_id' and 'doc'")
    if not samples:
        raise TigError(f"{path}: holds no samples")
    return Run(samples[0].get("model") or path.resolve().parent.name.replace("__", "/"), task, path, samples)
