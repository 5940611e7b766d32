from pathlib import Path

import polars as pl
from support.commands import tigdata
from support.rows import row, state, write_jsonl

MARKUP = "</script><img src=x onerror=alert(1)>"


def move_to(page, time_ms):
    page.locator("#time").fill(str(time_ms))


def test_the_page_shows_counts_and_a_sample_on_the_map(labelled, open_page):
    tigdata("view", labelled, "-o", "page.html", "--matches", "2")
    page, rows = open_page("page.html"), pl.read_parquet(labelled)
    assert f"{rows.height:,} rows of 6 matches. The map shows 2" in page.inner_text("#summary")
    assert "Simulated" in page.inner_text("body")
    assert page.locator("#counts tr", has_text="Recall").inner_text().split()[1:] == [
        f"{(rows[column] == 'recall').sum():,}" for column in ("action", "label")
    ]
    page.select_option("#match", index=1)
    page.select_option("#player", index=7)
    own = rows.filter(match_id=page.locator("#match option").nth(1).inner_text(), player_id=8).drop_nulls("state")
    for shown in (own["state"][1], own["state"][-1]):
        move_to(page, shown["clock_ms"])
        heroes = [hero for hero in (shown["main_player"], *shown["allies"], *shown["enemies"]) if hero["alive"]]
        assert page.locator("#map .hero").count() == sum(hero["x"] is not None for hero in heroes)
        assert page.locator("#map .fallen").count() == sum(not tower["standing"] for tower in shown["towers"])
    assert page.locator("#map .fog").count() == 1


def test_the_strips_show_what_a_priority_table_changed(open_page):
    write_jsonl(Path("in.jsonl"), [row(1, action="mid_tower"), row(2, action="defend_crystal")])
    for table, label, marks in (("paper", "Mid Tower", 0), ("defense-first", "Defend Crystal", 1)):
        tigdata("relabel", "in.jsonl", "-o", "out.jsonl", "--priorities", table)
        tigdata("view", "out.jsonl", "-o", "page.html")
        page = open_page("page.html")
        move_to(page, 1000)
        assert page.inner_text("#now b") == f"0:01 {label}"
        assert page.locator("#strips title", has_text="Defend Crystal over Mid Tower").count() == marks


def test_markup_stays_text(open_page):
    hero = {"name": MARKUP, "alive": True, "x": 0, "y": 0}
    write_jsonl(Path("<b>.jsonl"), [row(match_id=MARKUP, state=state(main_player=hero))])
    tigdata("view", "<b>.jsonl", "-o", "page.html")
    page = open_page("page.html")
    assert page.locator("img").count() == 0
    assert page.inner_text("h1") == "<b>.jsonl"
    assert MARKUP in page.locator("#map text").all_text_contents()


def test_a_bundle_and_a_flat_table(bundle, open_page):
    tigdata("view", bundle.folder, "-o", "bundle.html")
    assert open_page("bundle.html").locator("#map .hero").count() > 0
    pl.DataFrame([row(1), row(2)]).drop("state").write_csv("flat.csv")
    tigdata("view", "flat.csv", "-o", "flat.html")
    assert open_page("flat.html").inner_text("#absent") == "These rows have no states."
