"""What one would write without this toolkit. Each runs as a process of its own, and imports only what it needs."""

import json
import sys
from pathlib import Path

SCHEMA = Path(__file__).parents[1] / "schemas" / "frame.schema.json"

# A detection is one integer, so that each step of the rule is one `min` over a window. Times take 32 bits, ranks 6.
RELABEL = """
COPY (
    WITH ranked AS (
        SELECT *, enum_code(action::actions)::BIGINT AS id, $ranks[id + 1]::BIGINT AS rank
        FROM {rows}
    ), windows AS (
        SELECT *,
            min(time_ms * 4096 + rank * 64 + id) OVER (own RANGE BETWEEN CURRENT ROW AND $fill FOLLOWING) AS earliest,
            min((rank << 38) + time_ms * 64 + id) OVER (own RANGE BETWEEN CURRENT ROW AND $overwrite FOLLOWING) AS best
        FROM ranked WINDOW own AS (PARTITION BY match_id, player_id ORDER BY time_ms)
    )
    SELECT match_id, player_id, time_ms, action, game, label, label_source, won_at AS label_time_ms FROM (
        SELECT *, coalesce((best >> 6) & 4294967295, earliest >> 12) AS won_at,
            $keys[coalesce(best & 63, earliest & 63, 0) + 1] AS label,
            CASE WHEN won_at IS NULL THEN 'none' WHEN won_at = time_ms THEN 'detected'
                WHEN won_at = (earliest >> 12) THEN 'filled' ELSE 'overwritten' END AS label_source
        FROM windows
    ) ORDER BY file_row_number
) TO $output
"""
ROWS = {
    ".parquet": "read_parquet($source, file_row_number = true)",
    ".csv": "(SELECT *, row_number() OVER () AS file_row_number FROM read_csv($source, types = {player_id: 'TEXT'}))",
    ".jsonl": "(SELECT *, row_number() OVER () AS file_row_number FROM read_ndjson($source))",
}


def duckdb_relabel(source, output, settings):
    import duckdb

    settings = json.loads(settings)
    duckdb.execute(f"CREATE TYPE actions AS ENUM {tuple(settings['keys'])}")
    duckdb.execute(RELABEL.format(rows=ROWS[Path(source).suffix]), {"source": source, "output": output, **settings})


def polars_copy(source, output):
    import polars as pl

    pl.scan_parquet(source).sink_parquet(output)


def jsonschema_rs_loop(source):
    import jsonschema_rs
    import orjson

    validator = jsonschema_rs.Draft202012Validator(orjson.loads(SCHEMA.read_bytes()))
    with Path(source).open("rb", 2**20) as lines:
        sys.exit(not all(map(validator.is_valid, map(orjson.loads, lines))))


def jsonschema_loop(source):
    import jsonschema
    import orjson

    validator = jsonschema.Draft202012Validator(orjson.loads(SCHEMA.read_bytes()))
    with Path(source).open("rb", 2**20) as lines:
        sys.exit(not all(map(validator.is_valid, map(orjson.loads, lines))))


def json_load_loop(folder):
    for path in Path(folder).iterdir():
        with path.open("rb") as file:
            json.load(file)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
