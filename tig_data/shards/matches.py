"""Cut a table into shards of whole matches."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from tig_data.errors import RowError
from tig_data.files.table import Table
from tig_data.labelling.columns import only_game
from tig_data.shards.pieces import KEY, SHARD_ROWS, Shelf
from tig_data.shards.running import Run


class Survey(NamedTuple):
    game: str | None
    cuts: list[int] | None  # where shards begin and end; None unless each match's rows follow one another


class _Block(NamedTuple):
    games: list[tuple[int, str]]  # each name, with its first row
    runs: list[tuple[int, int]] | None  # each match's hash, with its rows


def survey(run: Run, table: Table) -> Survey:
    blocks = run.map("Reading", _survey_block, table.blocks(4 * SHARD_ROWS))  # of two columns only
    games = [each for block in blocks for each in block.games]
    with table.naming_places():
        try:
            game = only_game(pl.Series([name for _, name in games], dtype=pl.String))
        except RowError as error:
            raise RowError(games[error.index][0], error.problem) from None
    is_unsorted = any(block.runs is None for block in blocks)
    return Survey(game, None if is_unsorted else _cuts(each for block in blocks for each in block.runs or ()))


def keyed_by_match(rows: pl.DataFrame, block: Table) -> pl.DataFrame:
    """A block's rows with their `index` in the whole table, ready to be regrouped."""
    index = pl.int_range(block.offset, block.offset + block.height, dtype=pl.UInt64)
    return rows.with_columns(pl.col("match_id").hash().alias(KEY), index=index)


def _survey_block(_: Shelf, block: Table) -> _Block:
    rows, games, runs = block.plain("match_id", "game"), [], None
    if "game" in rows:
        names = rows["game"].head(1) if rows["game"].eq_missing(rows["game"].head(1)).all() else rows["game"]
        firsts = ((row, names[row]) for row in names.arg_unique())
        games = [(block.offset + row, str(name)) for row, name in firsts if name is not None]
    if "match_id" in rows and not rows["match_id"].dtype.is_nested():
        stretches = rows["match_id"].rle().struct.unnest().select(pl.col("value").hash(), "len")
        runs = stretches.rows() if stretches["value"].n_unique() == stretches.height else None
    return _Block(games, runs)


def _cuts(runs: Iterable[tuple[int, int]]) -> list[int] | None:
    cuts, row, seen = [0], 0, set()
    for (before, _), (match, rows) in pairwise([(None, 0), *runs]):
        if match != before:
            if match in seen:
                return None
            seen.add(match)
            cuts += [row] * (row + rows - cuts[-1] > SHARD_ROWS and row > cuts[-1])
        row += rows
    return [*cuts, row]
