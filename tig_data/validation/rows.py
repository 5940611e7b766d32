"""The rules that look at one row at a time. Workers run them on spans of the files."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import reduce
from operator import xor
from typing import NamedTuple

import msgspec
import polars as pl
import polars.selectors as cs

from tig_data.files.formats import PARQUET
from tig_data.files.inputs import suffix_of
from tig_data.files.joining import concat
from tig_data.files.parquet import read_parquet
from tig_data.files.spans import Span
from tig_data.files.table import Table, json_text
from tig_data.files.text import read_text
from tig_data.privacy import is_account_field
from tig_data.schema.publish import json_schema
from tig_data.shards.pieces import KEY, Piece, Shelf
from tig_data.validation.digests import COLUMNS, NO_DIGEST, Digest, DigestingDecoder, column_digests, digest, state_type
from tig_data.validation.leaks import Hit, account_hits, column_leaks, schema_hit, state_leaks

SPAN_NUMBERS = 2**36  # a row's index is its span's number times this, plus its line or row
BLOCK_ROWS = 50_000  # a multiple of the row groups that we write
IN_EVERY_BUNDLE_ROW = ("id", "state", "label")
_COMPARED = ("id", "match_id", "player_id", "time_ms", "action", "label", "game", "won")


class Options(NamedTuple):
    columns: Mapping[str, str]
    splits: Mapping[str, str] | None  # of a bundle, by file name
    any_json_states: bool


class Block(NamedTuple):
    rows: Piece  # for the rules that compare rows
    hits: list[Hit]
    names: dict[str, str]
    present: list[str]
    missing: list[str]
    games: dict[str, int]


def check_spans(shelf: Shelf, job: tuple[int, list[Span]], options: Options) -> tuple[list[Block], list[Hit]]:
    """The job has the number of its first span. Also gives the lines that hold no row."""
    blocks, broken = [], list[Hit]()
    tables, indices, digests = [], [], list[Digest]()
    for number, span in enumerate(job[1], job[0]):
        for table, known in _read(span, number * SPAN_NUMBERS, options.columns, broken):
            if table.height:
                tables.append(table)
                indices.append(pl.Series(table.parts[0].numbers, dtype=pl.UInt64) + number * SPAN_NUMBERS)
                digests += known or [NO_DIGEST] * table.height * options.any_json_states
            if sum(map(len, indices)) >= BLOCK_ROWS:
                blocks.append(_check(shelf, concat(tables), pl.concat(indices), digests, options))
                tables, indices, digests = [], [], []
    return blocks + ([_check(shelf, concat(tables), pl.concat(indices), digests, options)] if tables else []), broken


def _read(
    span: Span, first: int, columns: Mapping[str, str], broken: list[Hit]
) -> Iterator[tuple[Table, list[Digest]]]:
    if suffix_of(span.path) in PARQUET:
        table = read_parquet(span.path, columns)
        yield table.slice(span.start, span.stop or table.height), []
        return
    for chunk in read_text(span, columns, DigestingDecoder(columns)):
        broken += [Hit(first + record.line, "unreadable", "", record.problem) for record in chunk.broken]
        yield chunk.table, [known or NO_DIGEST for known in chunk.aside]


def _check(shelf: Shelf, table: Table, indices: pl.Series, digests: list[Digest], options: Options) -> Block:
    table = table.in_memory()
    hits, faulty = [], dict[str, list[int]]()
    for ours, theirs in table.names.items():
        for row, fault in table.faults(ours):
            hits.append(schema_hit(row, fault))
            faulty.setdefault(theirs, []).append(row)
    in_bundle = IN_EVERY_BUNDLE_ROW if options.splits else ()
    missing = [name for name in (*json_schema("frame")["required"], *in_bundle) if name not in table.names]
    for name in (name for name in in_bundle if name not in missing):
        empty = table.rows.select(pl.col(table.names[name]).is_null().arg_true()).collect().to_series()
        hits += [Hit(row, "schema", name, "found null; every row of a bundle needs one") for row in empty]

    # A faulty cell becomes null, so that it sets off no other rule and the rest of its row is still checked.
    number = pl.int_range(pl.len())
    masks = [pl.when(~number.is_in(rows)).then(pl.col(name)).alias(name) for name, rows in faulty.items()]
    sound = replace(table, rows=table.rows.with_columns(masks)).in_memory()
    rows = sound.rows.select(
        *map(sound.typed, _COMPARED), index=indices, split=_splits(table, options), others=_others_hash(sound)
    ).collect()
    is_whole = ~number.is_in([row for rows in faulty.values() for row in rows]) & (not missing)
    rows = rows.hstack(_digests(sound, digests, options, hits)).with_columns(
        pl.when(pl.col("match_id").is_null())
        .then(pl.col("index").hash())
        .otherwise(pl.col("match_id").hash())
        .alias(KEY),
        content=pl.when(is_whole).then(pl.struct(*_COMPARED[1:], "state", "others").hash()),
    )
    hits += _account_columns(sound)
    hits = [hit._replace(row=indices[hit.row]) for hit in hits]
    games = dict(rows["game"].drop_nulls().value_counts().iter_rows())
    return Block(
        shelf.save(rows.drop("others")), hits, table.names, table.rows.collect_schema().names(), missing, games
    )


def _digests(table: Table, known: list[Digest], options: Options, hits: list[Hit]) -> pl.DataFrame:
    """States' leaks are added to the hits."""
    if "state" not in table.names:
        return pl.DataFrame(schema=COLUMNS).clear(table.height)
    if not options.any_json_states:
        states = table.rows.select(table.typed("state")).collect().to_series()
        hits += column_leaks(states)
        return column_digests(states)
    name = table.names["state"]
    texts = table.rows.select(pl.col(name) if name in table.json_columns else json_text(name)).collect().to_series()
    decoder = msgspec.json.Decoder(state_type(), strict=False)
    for row, text in texts.to_frame("text").with_row_index().drop_nulls().iter_rows():
        if state := decoder.decode(text):
            hits += state_leaks(row, state)
            known[row] = digest(state, strict=False)
    return pl.DataFrame(list(zip(*known, strict=True)), COLUMNS, orient="col")


def _splits(table: Table, options: Options) -> pl.Expr:
    if splits := options.splits:
        return pl.lit(pl.concat(pl.repeat(splits[p.path.name], len(p.numbers), eager=True) for p in table.parts))
    return pl.col("split") if table.rows.collect_schema().get("split") == pl.String else pl.lit(None, pl.String)


def _others_hash(table: Table) -> pl.Expr:
    """The same for a row in any block, whichever other columns and types its neighbours bring."""
    ours, hashes = {theirs: ours for ours, theirs in table.names.items()}, [pl.lit(0, pl.UInt64)]
    for name, dtype in table.rows.collect_schema().items():
        if ours.get(name) in (*_COMPARED, "state"):
            continue
        if name in ours:
            value = table.typed(ours[name])
        elif name in table.json_columns or dtype == pl.Binary:
            value = cs.by_name(name).as_expr()
        else:
            value = json_text(name).str.strip_suffix(".0")
        seed = zlib.crc32(ours.get(name, name).encode())
        hashes.append(pl.when(value.is_not_null()).then(value.hash(seed)).otherwise(hashes[0]))
    return reduce(xor, hashes)


def _account_columns(table: Table) -> Iterator[Hit]:
    # A match may well be named like a Riot ID, such as "final#2024".
    exempt = {table.names.get(column) for column in ("match_id", "id", "state", "detections")}
    for name, dtype in table.rows.collect_schema().items():
        if name not in exempt and dtype != pl.Binary:
            text = json_text(name) if dtype.is_nested() else cs.by_name(name).cast(pl.String)
            is_json = dtype.is_nested() or name in table.json_columns
            if is_json or is_account_field(name) or dtype in (pl.String, pl.Categorical, pl.Enum):
                yield from account_hits(table.rows.select(text).collect().to_series(), is_json)
