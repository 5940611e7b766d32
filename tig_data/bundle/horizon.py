"""The detections that a bundle keeps with each row, and labelling from them."""

import polars as pl

from tig_data.actions import NONE
from tig_data.labelling.clock import one_clock
from tig_data.labelling.columns import checked_rows
from tig_data.labelling.rule import label_rows
from tig_data.schema.columns import frame_dtypes
from tig_data.schema.documents import Labelling


def detections_after(frames: pl.DataFrame, chosen: pl.Series, horizon_ms: int) -> pl.Series:
    """For each chosen row index, its player's detections from its time up to the horizon."""
    moment, _, [horizon] = one_clock(frames, "time_ms", horizon_ms)
    found = pl.DataFrame({"moment": moment, "action": frames["action"]}).filter(pl.col("action") != NONE)
    found, start = found.unique().sort("moment", "action"), moment.gather(chosen)
    first, end = (found["moment"].search_sorted(start, "left"), found["moment"].search_sorted(start + horizon, "right"))
    pairs = pl.DataFrame({"start": start}).with_row_index("row").with_columns(index=pl.int_ranges(first, end))
    pairs = pairs.filter(end > first).explode("index")
    later = found.select(pl.all().gather(pairs["index"]))
    lists = (
        pairs.select("row", detections=pl.struct(after_ms=later["moment"] - pl.col("start"), action=later["action"]))
        .group_by("row")
        .agg("detections")
    )
    rows = start.to_frame().with_row_index("row").join(lists, on="row", how="left", maintain_order="left")
    return rows["detections"].cast(frame_dtypes("detections")["detections"]).fill_null([])


def labels_from(detections: pl.Series, settings: Labelling) -> pl.DataFrame:
    """Label each row as a match of its own, in which the row is at time 0."""
    lists = pl.DataFrame({"found": detections}).with_row_index("match_id").with_columns(player_id=0)
    later = lists.explode("found").drop_nulls("found").unnest("found").rename({"after_ms": "time_ms"})
    rows = pl.concat([lists.drop("found").with_columns(time_ms=0), later], how="diagonal_relaxed")
    return label_rows(checked_rows(rows, settings), settings).head(len(detections))
