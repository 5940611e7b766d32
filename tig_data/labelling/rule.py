"""The relabelling rule: from sparse detections to a label for every row."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from tig_data.actions import BY_KEY, NONE
from tig_data.labelling.clock import one_clock
from tig_data.labelling.columns import ACTION, LABEL_SOURCE
from tig_data.labelling.settings import clock_column
from tig_data.schema.documents import Labelling
from tig_data.windows import Window

Numbers = np.typing.NDArray[np.integer[Any]]


def label_rows(rows: pl.DataFrame, settings: Labelling) -> pl.DataFrame:
    """The three label columns for `checked_rows`."""
    clock = clock_column(settings)
    windows = Window.parse(settings.fill).size, Window.parse(settings.overwrite).size
    moment, never, (fill, overwrite) = one_clock(rows, clock, *windows)
    is_detection = rows["action"] != NONE
    detections = pl.DataFrame({"moment": moment, "time": rows[clock], "id": rows["action"].to_physical()})
    detections = detections.filter(is_detection)
    if not (is_sorted := detections["moment"].is_sorted()):
        detections = detections.sort("moment")
    # Rows after the last detection find this one, which is out of their reach.
    last = pl.DataFrame({"moment": [never], "time": [0], "id": [0]}, detections.schema)
    found, times, ids = pl.concat([detections, last], rechunk=True)

    first = found.search_sorted(moment, "left")
    nearest = found.gather(first)
    has_label = (nearest - moment <= fill).to_numpy()
    # The candidates are the nearest detection, those of the same time, and all others in the overwrite window.
    last_moment = pl.select(pl.max_horizontal(nearest, moment + overwrite)).to_series()
    start, end = (places.to_numpy().astype(np.intp) for places in (first, found.search_sorted(last_moment, "right")))

    # Detections of one time share a turn. The highest priority wins, then the earliest, then the lowest id.
    turns = first.filter(is_detection) if is_sorted else first.filter(is_detection).sort()
    ranks = _weakness(settings.priorities).take(ids) << 48 | np.append(turns, 0) << 8 | ids.to_numpy()
    winner = _lowest(ranks, start, end)
    label_time, nearest_time = (times.to_numpy().take(places) for places in (winner >> 8 & 2**40 - 1, start))
    steps = (label_time != rows[clock].to_numpy()).view(np.uint8) + (label_time != nearest_time)  # as in LabelSource
    return pl.DataFrame(
        {
            "label": pl.Series(winner.astype(np.uint8) * has_label).cat.to(ACTION),
            "label_source": pl.Series(steps | ~has_label * np.uint8(3)).cat.to(LABEL_SOURCE),
            f"label_{clock}": pl.Series(label_time).set(pl.Series(~has_label), None),
        }
    )


def _weakness(priorities: Mapping[str, float]) -> Numbers:
    """By action id: 0 for the highest priority, 1 for the next, and so on."""
    levels = sorted(set(priorities.values()), reverse=True)
    return np.array([levels.index(priorities[key]) if key != NONE else 0 for key in BY_KEY], np.int64)


def _lowest(values: Numbers, start: Numbers, end: Numbers) -> Numbers:
    """The minimum of each range, from those of all runs of 1, 2, 4 and more values. Two such runs cover any range."""
    sizes = end - start
    level_of = np.log2(np.arange(sizes.max(initial=1) + 1).clip(1)).astype(np.int64)
    runs = np.tile(values, (level_of[-1] + 1, 1))
    for level in range(1, len(runs)):
        half = 2 ** (level - 1)
        np.minimum(runs[level - 1, :-half], runs[level - 1, half:], out=runs[level, :-half])
    row = level_of * len(values)
    lowest: Numbers = np.minimum(runs.take(row[sizes] + start), runs.take((row - 2**level_of)[sizes] + end))
    return lowest
