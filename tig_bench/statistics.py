"""Means whose errors are clustered by match, because rows of one match are not independent."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from scipy.special import stdtr, stdtrit


class Estimate(NamedTuple):
    mean: float
    stderr: float | None  # undefined for one cluster
    items: int
    clusters: int

    @property
    def interval(self) -> tuple[float, float] | None:
        """95%, from Student's t with one degree of freedom fewer than there are clusters."""
        if self.stderr is None:
            return None
        margin = float(stdtrit(self.clusters - 1, 0.975)) * self.stderr
        return self.mean - margin, self.mean + margin

    @property
    def share_interval(self) -> tuple[float, float] | None:
        """For a share. If all items agree there is no spread to go by, so the exact bound on matches stands in."""
        if self.interval is None:
            return None
        doubt = 1 - 0.025 ** (1 / self.clusters) if self.mean in (0, 1) else 0
        return max(self.interval[0] - doubt, 0), min(self.interval[1] + doubt, 1)

    @property
    def p_value(self) -> float | None:
        """Two-sided, for a true mean of zero."""
        if self.stderr is None:
            return None
        if self.stderr == 0:
            return float(self.mean == 0)
        return 2 * float(stdtr(self.clusters - 1, -abs(self.mean) / self.stderr))


def clustered_mean(values: Sequence[float], clusters: Iterable[Hashable]) -> Estimate:
    mean = math.fsum(values) / len(values)
    residuals: defaultdict[Hashable, float] = defaultdict(float)
    for value, cluster in zip(values, clusters, strict=True):
        residuals[cluster] += value - mean
    count, squares = len(residuals), math.fsum(residual**2 for residual in residuals.values())
    stderr = math.sqrt(squares * count / (count - 1)) / len(values) if count > 1 else None
    return Estimate(mean, stderr, len(values), count)


def macro_f1(pairs: Iterable[Sequence[str | None]]) -> float:
    """Of (label, prediction) pairs, over the actions in either. An invalid answer is None: a miss, and no class."""
    hits: Counter[str | None] = Counter()
    mentions: Counter[str | None] = Counter()
    for label, prediction in pairs:
        hits[label] += label == prediction
        mentions.update((label, prediction))
    del mentions[None]
    return math.fsum(2 * hits[action] / count for action, count in mentions.items()) / len(mentions)
