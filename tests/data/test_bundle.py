import json
import shutil
from pathlib import Path

import datasets
import jsonschema
import polars as pl
import pytest
from support.commands import tigdata
from support.rows import row, state, write_jsonl

from tig_data import TigError, make_bundle, open_bundle, relabel, validate
from tig_data.bundle.sampling import split_of
from tig_data.schema.publish import json_schema


def all_rows(bundle):
    return pl.concat(bundle.rows(split).with_columns(split=pl.lit(split)) for split in bundle.splits).collect()


def test_datasets_opens_it(bundle):
    opened = datasets.load_dataset(str(bundle.folder), cache_dir="cache")
    assert {split: len(rows) for split, rows in opened.items()} == {f.split: f.rows for f in bundle.manifest.files}
    assert list(opened) == ["train", "validation", "test"]
    assert opened["test"].features["label"].dtype.endswith("string")
    assert opened["test"][0]["state"]["clock_ms"] == opened["test"][0]["time_ms"]


def test_it_is_valid_and_says_where_it_came_from(bundle):
    assert validate(bundle.folder).findings == []
    jsonschema.validate(json.loads((bundle.folder / "manifest.json").read_text()), json_schema("bundle_manifest"))
    assert (bundle.manifest.labelling.fill, bundle.manifest.simulated) == ("15s", True)
    assert "not with people" in (bundle.folder / "README.md").read_text()


def test_rows_are_living_balanced_shuffled_and_one_a_minute(bundle, labelled):
    rows = all_rows(bundle)
    assert rows["state"].struct["main_player"].struct["alive"].all()
    assert rows.select("match_id", "player_id", pl.col("time_ms") // 60_000).is_unique().all()
    assert set(rows.group_by("split").agg(pl.col("won").mean())["won"]) == {0.5}
    assert rows.filter(split="train").head(20)["match_id"].n_unique() > 1
    key = ["match_id", "player_id", "time_ms", "label", "state"]
    assert rows.join(pl.read_parquet(labelled), on=key, how="anti").is_empty()


def test_splits_are_pinned_and_near_80_10_10():
    splits = [split_of(f"KR_{number}") for number in range(10_000)]
    assert [splits.count(name) for name in ("train", "validation", "test")] == [7932, 1043, 1025]


def test_the_seed_alone_decides_the_sample(bundle, labelled):
    pl.read_parquet(labelled).sample(fraction=1, shuffle=True, seed=1).write_parquet("shuffled.parquet")
    assert make_bundle("shuffled.parquet", "same").manifest == bundle.manifest
    assert set(all_rows(make_bundle(labelled, "other", seed=1))["id"]) != set(all_rows(bundle)["id"])


def test_filters(labelled):
    skills = pl.read_parquet(labelled).select("match_id", "player_id", "skill").unique()
    threshold = skills["skill"].median()
    rows = all_rows(make_bundle(labelled, "b", min_skill=threshold, max_rows_per_match=12))
    assert rows.join(skills, on=["match_id", "player_id"])["skill"].min() >= threshold
    assert rows["match_id"].value_counts()["count"].max() == 12


def test_relabelling_a_bundle_equals_relabelling_its_frames(bundle, frames):
    settings = ["--priorities", "defense-first", "--fill", "40s", "--overwrite", "20s"]
    tigdata("relabel", bundle.folder, "-o", "other", *settings)
    before, after = all_rows(bundle), all_rows(open_bundle("other"))
    assert after.drop("label").equals(before.drop("label"))
    assert (after["label"] != before["label"]).any()
    expected = relabel(pl.read_parquet(frames), "defense-first", "40s", "20s")
    assert after.join(expected, on=["match_id", "player_id", "time_ms", "label"], how="anti").is_empty()
    assert validate("other").valid
    assert "for 60s" in tigdata("relabel", bundle.folder, "-o", "long", "--fill", "61s", status=1).stderr


def test_only_a_bundle_is_replaced(labelled):
    tigdata("bundle", labelled, "-o", "b")
    tigdata("bundle", labelled, "-o", "b", "--seed", "5")
    Path("b/notes.txt").write_text("mine")
    assert "notes.txt" in tigdata("bundle", labelled, "-o", "b", status=1).stderr
    assert (open_bundle("b").manifest.seed, Path("b/notes.txt").read_text()) == (5, "mine")


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({}, ["--min-skill", "0.5"], "line 1: skill is unknown"),
        ({"won": True}, [], "no split has both"),
        ({"state": state(side="left")}, [], "line 2: state.side: found 'left'"),
        ({"state": state(enemies=[{"alive": True, "visible": False, "x": 1}])}, [], "line 2: state.enemies[0].x"),
        ({"label": "lrod"}, [], "line 2: unknown action 'lrod'"),
        ({"player_id": "Faker#KR1"}, [], "line 2: player_id: an account detail"),
    ],
)
def test_frames_that_cannot_be_bundled(changes, options, message):
    write_jsonl(Path("in.jsonl"), [row(label="lord"), row(label="lord", player_id=6, won=False) | changes])
    assert message in tigdata("bundle", "in.jsonl", "-o", "b", *options, status=1).stderr
    assert not Path("b").exists()


def test_unlabelled_frames_are_sent_to_relabel(frames):
    assert "tigdata relabel" in tigdata("bundle", frames, "-o", "b", status=1).stderr


def test_a_changed_file_is_not_scored(bundle):
    shutil.copytree(bundle.folder, "b")
    path = next(Path("b/data").glob("test*"))
    pl.read_parquet(path).reverse().write_parquet(path)
    with pytest.raises(TigError, match="checksum"):
        open_bundle("b").rows("test")
