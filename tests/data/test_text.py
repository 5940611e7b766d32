"""The fast readers of tidy text give what Python's own `csv` and `json` give."""

import csv
import io
import json
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.rows import read_jsonl, row, write_jsonl

from tig_data import TigError, relabel_file, validate
from tig_data.files.flat_json import SAMPLE_ROWS
from tig_data.files.spans import Span
from tig_data.files.text import MAX_KEYS, read_text

CELLS = st.sampled_from(["", "a", "x^", "\ufeffa", "NA", " ", "007", "#", "é"]) | st.text('a,"\n\r \0', max_size=3)
NAMES = ["a", "^.*$", "*"]


def read(name):
    """Each row under its line, and the broken lines."""
    rows, broken = {}, []
    for table, faults, _ in read_text(Span(Path(name), 1), {}):
        for line, own in zip(table.parts[0].numbers, table.rows.collect().to_dicts(), strict=True):
            rows[line] = {k: json.loads(v) if k in table.json_columns else v for k, v in own.items() if v is not None}
        broken += [record.line for record in faults]
    return rows, broken


@settings(max_examples=300)
@given(
    rows=st.lists(st.none() | st.lists(CELLS, min_size=3, max_size=3), max_size=6),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    separator=st.sampled_from(",;\t|"),
    size=st.integers(1, 40),
)
def test_a_sheet_keeps_its_cells_and_lines_in_chunks_of_any_size(shrink, rows, quoting, separator, size):
    text, expected = io.StringIO(), {}
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerow(["match_id", *NAMES])
    for cells in rows:
        if "".join(cells or "").strip():
            line = len(text.getvalue().encode().splitlines()) + 1
            expected[line] = {name: cell for name, cell in zip(NAMES, cells, strict=True) if cell}
        writer.writerow(["", *cells] if cells else [])
    Path("in.csv").write_text(text.getvalue(), newline="")
    shrink(BLOCK_BYTES=size, CHUNK_ROWS=size)
    assert read("in.csv") == (expected, [])


@pytest.mark.parametrize("first", ["x^", "\ufeffa"])
def test_a_chunk_may_start_like_a_file(first):
    Path("in.csv").write_text(f"note,match_id\n{first},m\n")
    assert read("in.csv") == ({2: {"note": first, "match_id": "m"}}, [])


@pytest.mark.parametrize("line", ["m,1,2", 'm,"1"2', 'm,"1'])
def test_a_broken_row_among_tidy_ones_is_found(line):
    Path("in.csv").write_text(f"match_id,note\nm,1\n{line}\n")
    assert read("in.csv") == ({2: {"match_id": "m", "note": "1"}}, [3])


def test_a_column_without_a_name_is_kept_only_if_it_has_a_cell():
    Path("in.csv").write_text("match_id,,,time_ms\nm,,x,1\n")
    table = next(read_text(Span(Path("in.csv"), 1), {})).table
    assert table.rows.collect().to_dicts() == [{"match_id": "m", "column_3": "x", "time_ms": 1}]
    Path("in.csv").write_text("match_id,,column_2\nm,x,y\n")
    with pytest.raises(TigError, match="two columns are named 'column_2'"):
        read("in.csv")


KINDS = [
    st.booleans(),
    st.integers(),
    st.floats(allow_nan=False, allow_infinity=False),
    st.integers() | st.floats(-1e9, 1e9),
    st.text('a1"\\\n\0é😀'),
    st.sampled_from([1, "1", True, [1]]),
]
# Each column keeps to one kind, as in real files.
OBJECTS = st.tuples(*[st.sampled_from(KINDS)] * 3).flatmap(
    lambda kinds: st.lists(
        st.fixed_dictionaries(
            {"a": st.none() | kinds[0]},
            optional={name: st.none() | kind for name, kind in zip(NAMES[1:], kinds[1:], strict=True)},
        ),
        max_size=6,
    )
)
MIXED = st.lists(st.dictionaries(st.sampled_from(NAMES), st.one_of(st.none(), *KINDS), min_size=1), max_size=6)


@settings(max_examples=500)
@given(rows=OBJECTS | MIXED, size=st.integers(1, 200), is_ascii=st.booleans())
def test_json_keeps_its_values_in_chunks_of_any_size(shrink, rows, size, is_ascii):
    Path("in.jsonl").write_text("\n".join(json.dumps(each, ensure_ascii=is_ascii) for each in rows))
    shrink(BLOCK_BYTES=size, CHUNK_ROWS=size % 6 + 1, SAMPLE_ROWS=2)
    expected = {line: {k: v for k, v in row.items() if v is not None} for line, row in enumerate(rows, 1)}
    assert read("in.jsonl") == (expected, [])


@pytest.mark.parametrize(("usual", "odd"), [(1, 1.5), (1, "1"), ("a", 1), (None, 1), (0.5, 2**53 + 1), (1, 2**63)])
def test_a_value_of_a_new_type_is_kept_after_many_alike(usual, odd):
    values = [usual] * 2 * SAMPLE_ROWS + [odd]
    rows, _ = read(write_jsonl(Path("in.jsonl"), [{"a": value} for value in values]))
    assert [each.get("a") for each in rows.values()] == values


@pytest.mark.parametrize("line", [b'{"a":"x"}{"a":"x"}', b'{"a":"x",}', b'{"a":"\\ud800"}', b'{"a":"\xff"}', b"[]"])
def test_a_broken_line_after_many_alike_is_found(shrink, line):
    Path("in.jsonl").write_bytes(b'{"a":"x"}\n' * 20 + line + b'\n{"a":"x"}')
    shrink(BLOCK_BYTES=60, SAMPLE_ROWS=1)
    assert read("in.jsonl") == ({line: {"a": "x"} for line in (*range(1, 21), 22)}, [21])


def test_ids_as_keys_are_refused():
    write_jsonl(Path("in.jsonl"), [{f"match{number}": 1} for number in range(MAX_KEYS + 1)])
    with pytest.raises(TigError, match=r"in\.jsonl: its rows have over 2,000 different keys"):
        read("in.jsonl")


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("values", "dtype"),
    [([1, 0.5], pl.Float64), ([None, 1], pl.Int64), ([2**53 + 1, 0.5], pl.String), ([1, "1"], pl.String)],
)
def test_files_share_a_type_only_if_it_keeps_their_values(name, values, dtype):
    files = [write_jsonl(Path(f"{n}.jsonl"), [row(n, state=None) | {name: value}]) for n, value in enumerate(values)]
    relabel_file(files, "folder")
    assert pl.read_parquet("folder").schema[name] == dtype
    relabel_file("folder", "out.jsonl")
    assert [each[name] for each in read_jsonl(Path("out.jsonl"))] == values


@pytest.mark.parametrize("middle", ["m.csv", "m.jsonl", "m.parquet"])
@pytest.mark.parametrize("values", [["x", "y"], ["x", 1]])
def test_column_names_are_not_patterns(middle, values):
    rows = [row(second, state=None) | dict.fromkeys(NAMES, value) for second, value in enumerate(values)]
    relabel_file(write_jsonl(Path("in.jsonl"), rows), middle)
    assert validate(middle).valid
    relabel_file(middle, "out.jsonl")
    written = [[str(each[name]) for name in NAMES] for each in read_jsonl(Path("out.jsonl"))]
    assert written == [[str(value)] * len(NAMES) for value in values]
