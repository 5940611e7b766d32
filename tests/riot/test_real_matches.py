import json
from pathlib import Path

import polars as pl
import pytest

from tig_data import import_riot, relabel, validate

pytestmark = pytest.mark.xdist_group("real matches")


def test_all_matches_import_with_varied_labels(real_matches):
    report = import_riot(real_matches / "matches", "frames.parquet")
    assert (report.matches, report.skipped) == (1000, [])
    rows = relabel(pl.read_parquet("frames.parquet")).drop_nulls("state")
    assert rows["label"].n_unique() >= 30
    assert (rows["label"] == "none").mean() < 0.1
    assert (rows["label_time_ms"] > rows["time_ms"]).all()


def test_every_odd_file_is_imported_or_skipped_for_a_reason(real_matches):
    report = import_riot([real_matches / "odd", real_matches / "timeline_only"], "frames.parquet")
    assert report.matches == 94
    assert {skip.reason for skip in report.skipped} == {
        "bot game",
        "match-v4",
        "not a Riot match file",
        "other mode",
        "remake",
    }
    assert validate("frames.parquet").findings == []


def test_cutting_real_matches_short_changes_no_earlier_state(real_matches):
    files = sorted((real_matches / "matches").glob("*.timeline.json"))[:20]
    for file in files:
        document = json.loads(file.read_bytes())
        del document["info"]["frames"][14:]
        Path(file.name).write_text(json.dumps(document))
    import_riot(files, "whole.parquet")
    import_riot("*.json", "cut.parquet")
    whole, cut = (pl.read_parquet(f"{name}.parquet").drop_nulls("state") for name in ("whole", "cut"))
    assert cut.height == 20 * 10 * 13
    assert cut.join(whole, on=["match_id", "player_id", "state"], how="anti").is_empty()
