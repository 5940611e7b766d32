"""The results table."""

import re
from collections.abc import Sequence
from typing import Any

from tig_bench.runs import Run, percent

HEADER = (
    "model",
    "task",
    "items",
    "acc [95% interval]",
    "acc_any",
    "double",
    "acc_norm",
    "macro-F1",
    "invalid",
    "unfinished",
    "out of budget",
)
SIMULATED = "Simulated matches: scores measure agreement with this toolkit's scripted players, not with people."


def tables(runs: Sequence[Run]) -> list[dict[str, Any]]:
    """One table for each bundle, real matches first."""
    bundles = sorted({run.bundle or "" for run in runs}, key=lambda title: (title.endswith("(simulated)"), title))
    return [
        {
            "bundle": bundle,
            "note": SIMULATED if bundle.endswith("(simulated)") else "",
            "rows": [HEADER, *(_row(run) for run in sorted(runs, key=_order) if run.bundle == bundle)],
        }
        for bundle in bundles
    ]


def markdown(runs: Sequence[Run]) -> str:
    sections = []
    for table in tables(runs):
        header, *rows = table["rows"]
        cells = [header, ["---"] * len(header), *([_plain(row[0]), *row[1:]] for row in rows)]
        caption = f"Bundle {_plain(table['bundle'])}, in percent. {table['note']}".strip()
        sections.append("\n".join([caption, "", *(f"| {' | '.join(row)} |" for row in cells)]))
    return "\n\n".join(sections)


def _row(run: Run) -> list[str]:
    def share(metric: str) -> str:
        return f"{100 * run.estimate(metric).mean:.1f}" if metric in run.samples[0] else ""

    return [
        run.model,
        "baseline" if run.is_baseline else run.task,
        f"{len(run.samples):,}",
        percent(run.estimate("acc")),
        *map(share, ("acc_any", "double", "acc_norm")),
        f"{100 * run.macro_f1:.1f}",
        *map(share, ("invalid", "unfinished", "out_of_budget")),
    ]


def _order(run: Run) -> tuple[object, ...]:
    return (0, -len(run.samples), run.estimate("acc").mean) if run.is_baseline else (1, run.task, run.model)


def _plain(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|])", r"\\\1", " ".join(text.split()))
