"""What a relabelling changed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np
import polars as pl

from tig_data.actions import KEYS
from tig_data.schema.documents import Labelling
from tig_data.schema.frame import LabelSource
from tig_data.spelling import find_action


@dataclass(frozen=True)
class RelabelSummary:
    settings: Labelling
    by_source: dict[str, int]
    before: dict[str, int]  # the earlier labels or, if there were none, the detections
    after: dict[str, int]

    def __str__(self) -> str:
        rows = sum(self.by_source.values())
        sources = ", ".join(f"{self.by_source.get(source, 0):,} {source}" for source in get_args(LabelSource))
        keys = sorted((k for k in KEYS if k in self.before or k in self.after), key=lambda k: -self.after.get(k, 0))
        return "\n".join(
            [
                f"Labelled {rows:,} rows (fill {self.settings.fill}, overwrite {self.settings.overwrite}): {sources}.",
                f"{'label':<26}{'before':>11}{'after':>11}",
                *(f"{key:<26}{self.before.get(key, 0):>11,}{self.after.get(key, 0):>11,}" for key in keys),
            ]
        )


class Tally(NamedTuple):
    """A shard's part of the summary."""

    by_source: dict[str, int]
    before: dict[str, int]  # in any spelling
    after: dict[str, int]


def tally(before: pl.Series, labels: pl.DataFrame) -> Tally:
    return Tally(_counts(labels["label_source"]), _counts(before.drop_nulls()), _counts(labels["label"]))


def _counts(column: pl.Series) -> dict[str, int]:
    if not isinstance(dtype := column.dtype, pl.Enum):
        return {str(value): count for value, count in column.value_counts().iter_rows()}
    counts = np.bincount(column.to_physical().to_numpy()).tolist()
    return {name: count for name, count in zip(dtype.categories.to_list(), counts, strict=False) if count}


def summary(settings: Labelling, tallies: Sequence[Tally]) -> RelabelSummary:
    by_source, spelled, after = (
        sum(map(Counter, own), Counter[str]()) for own in zip(Tally({}, {}, {}), *tallies, strict=True)
    )
    before: Counter[str] = Counter()
    for spelling, count in spelled.items():
        if key := find_action(spelling):
            before[key] += count
    return RelabelSummary(settings, dict(by_source), dict(before), dict(after))
