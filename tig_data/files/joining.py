"""Several tables as one."""

from dataclasses import replace

import polars as pl
import polars.selectors as cs

from tig_data.files.table import Table, json_text


def concat(tables: list[Table]) -> Table:
    """Of one part each. Our columns take the first spelling seen, and a column that no one type fits is JSON text."""
    if len(tables) == 1:
        return tables[0]
    names = {ours: theirs for table in reversed(tables) for ours, theirs in table.names.items()}
    frames, texts = [], []
    for table in tables:
        renames = {theirs: names[ours] for ours, theirs in table.names.items()}
        frames.append(table.rows.rename(renames))
        texts.append({renames.get(name, name) for name in table.json_columns})

    schemas, json_columns = [frame.collect_schema() for frame in frames], set[str]().union(*texts)
    dtypes = dict[str, pl.DataType]()
    for name in dict.fromkeys(name for schema in schemas for name in schema):
        holders = [(frame, own[name]) for frame, own in zip(frames, schemas, strict=True) if name in own]
        if name in json_columns or (dtype := _common_type(name, holders)) is None:
            json_columns.add(name)
            dtype = pl.String()
        dtypes[name] = dtype

    def fitted(frame: pl.LazyFrame, schema: pl.Schema, is_text: set[str]) -> pl.LazyFrame:
        return frame.with_columns(
            json_text(name) if name in json_columns else cs.by_name(name).cast(dtypes[name])
            for name, dtype in schema.items()
            if (name not in is_text if name in json_columns else dtype != dtypes[name])
        )

    frames = list(map(fitted, frames, schemas, texts))
    parts = [replace(table.parts[0], rows=frame) for table, frame in zip(tables, frames, strict=True)]
    return Table(pl.concat(frames, how="diagonal"), parts, names, json_columns)


def _common_type(name: str, holders: list[tuple[pl.LazyFrame, pl.DataType]]) -> pl.DataType | None:
    """Numbers of several types share the widest, if it keeps each of them exactly."""
    seen = {dtype for _, dtype in holders if dtype != pl.Null}
    if len(seen) < 2:
        return next(iter(seen), pl.Null())
    if not all(dtype.is_numeric() for dtype in seen):
        return None
    widest = pl.concat((pl.Series([], dtype=dtype).to_frame() for dtype in seen), how="vertical_relaxed").dtypes[0]
    value = cs.by_name(name).as_expr()
    checks = [
        frame.select(value.cast(widest, strict=False).cast(dtype, strict=False).eq_missing(value).all())
        for frame, dtype in holders
        if dtype not in (widest, pl.Null)
    ]
    return widest if pl.concat(checks).collect(engine="streaming").to_series().all() else None
