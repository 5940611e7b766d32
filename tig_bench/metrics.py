"""What is measured of each answer, and how lm-eval is to sum it up."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tig_bench.answers import Answer
from tig_bench.statistics import clustered_mean, macro_f1
from tig_data.actions import BY_KEY

UNDEFINED = "N/A"  # lm-eval's own word
BETTER_LOW = ("double", "invalid", "unfinished")


def marks(answer: Answer, label: str) -> dict[str, float]:
    return {
        "acc": float(answer.actions[:1] == (label,)),
        "acc_any": float(label in answer.actions),
        "double": float(len(answer.actions) == 2),
        "invalid": float(not answer.actions),
        "unfinished": float(answer.unfinished),
    }


def ranking_marks(answer: Answer, label: str) -> dict[str, float]:
    """A model that ranks the candidates always gives two valid ones."""
    return {name: mark for name, mark in marks(answer, label).items() if name.startswith("acc")}


def sample_metrics(item: Mapping[str, Any], marked: Mapping[str, float], answer: Answer) -> dict[str, Any]:
    """One item's part in each metric. An `X_stderr` that comes after `X` fills lm-eval's ± column."""
    categories = dict.fromkeys(BY_KEY[key].category for key in item["candidates"].split())
    own = BY_KEY[item["label"]].category
    means = {**marked, **{f"acc_{name}": marked["acc"] if name == own else None for name in categories}}
    metrics: dict[str, Any] = {}
    for name, value in means.items():
        metrics |= {name: value, f"{name}_stderr": None if value is None else (value, item["match_id"])}
    return metrics | {"macro_f1": (item["label"], next(iter(answer.actions), None))}


def aggregation_of(metric: str) -> Callable[[Sequence[Any]], float | str]:
    return macro_f1 if metric == "macro_f1" else _stderr if metric.endswith("_stderr") else _mean


def _mean(values: Sequence[float | None]) -> float | str:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else UNDEFINED


def _stderr(pairs: Sequence[tuple[float, str] | None]) -> float | str:
    known = [pair for pair in pairs if pair]
    stderr = clustered_mean([pair[0] for pair in known], [pair[1] for pair in known]).stderr if known else None
    return UNDEFINED if stderr is None else stderr
