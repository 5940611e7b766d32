"""Several tables as one."""

from dataclasses import replace

import polars as pl

from tig_data.files.table import Table, json_text


def concat(tables: list[Table]) -> Table:
    """Of one part each. Our columns take the first spelling seen, and a column whose types differ becomes JSON text."""
    if len(tables) == 1:
        return tables[0]
    names = {ours: theirs for table in reversed(tables) for ours, theirs in table.names.items()}
    frames, kinds = [], []
    for table in tables:
        renames = {theirs: names[ours] for ours, theirs in table.names.items()}
        frames.append(table.rows.rename(renames))
        as_json = {renames.get(name, name) for name in table.json_columns}
        kinds.append({n: "json" if n in as_json else d for n, d in frames[-1].collect_schema().items() if d != pl.Null})

    json_columns = set()
    for name in {name for kind in kinds for name in kind}:
        seen = {kind[name] for kind in kinds if name in kind}
        if "json" in seen or (len(seen) > 1 and not all(isinstance(d, pl.DataType) and d.is_numeric() for d in seen)):
            json_columns.add(name)
    frames = [
        frame.with_columns(json_text(name) for name in json_columns if kind.get(name, "json") != "json")
        for frame, kind in zip(frames, kinds, strict=True)
    ]
    parts = [replace(table.parts[0], rows=frame) for table, frame in zip(tables, frames, strict=True)]
    return Table(pl.concat(frames, how="diagonal_relaxed"), parts, names, json_columns)
