"""Baselines, `compare` and `report`."""

import shutil
from pathlib import Path

import polars as pl
import pytest
from support.commands import tigbench
from support.rows import read_jsonl, write_jsonl
from support.serving import serving

from tig_bench import ModelSpec, compare, load_run, run, run_baselines
from tig_bench.statistics import clustered_mean
from tig_data import make_bundle, relabel_file

MARKUP = "<img src=x onerror=alert(1)></script>"


@pytest.fixture(scope="module")
def baselines(bundle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("baselines")
    run_baselines(bundle.folder, folder)
    return folder


def test_baselines_learn_from_the_train_split(bundle, baselines):
    acc = {
        name: load_run(baselines / name).estimate("acc").mean
        for name in ("random", "most-common", "lookup", "boosting")
    }
    assert acc["random"] < acc["most-common"] < min(acc["lookup"], acc["boosting"])
    train, test = (bundle.rows(split).collect()["label"] for split in ("train", "test"))
    top_two = train.value_counts(sort=True)["label"][:2].to_list()
    common = load_run(baselines / "most-common")
    assert (acc["most-common"], common.estimate("acc_any").mean) == (
        (test == top_two[0]).mean(),
        test.is_in(top_two).mean(),
    )


def test_baselines_see_nothing_but_the_state(labelled):
    by_outcome = pl.when("won").then(pl.lit("lord")).otherwise(pl.lit("recall"))
    rows = pl.read_parquet(labelled).drop_nulls(["state", "won"])
    rows.with_columns(label=by_outcome, state=pl.col("state").first()).write_parquet("in.parquet")
    make_bundle("in.parquet", "b")
    assert [run.estimate("acc").mean for run in run_baselines("b", names=["lookup", "boosting"])] == [0.5, 0.5]


def test_compare_pairs_items_and_clusters_by_match(baselines):
    a, b = (load_run(baselines / name).samples for name in ("random", "lookup"))
    shutil.copytree(baselines / "lookup", "reversed")
    [path] = Path("reversed").glob("samples*")
    write_jsonl(path, read_jsonl(path)[::-1])
    [result] = compare(baselines / "random", "reversed")
    differences = [second["acc"] - first["acc"] for first, second in zip(a, b, strict=True)]
    assert result.difference == clustered_mean(differences, [sample["doc"]["match_id"] for sample in a])
    assert "of 2 matches in bundle@" in tigbench("compare", baselines / "random", "reversed").stdout


def test_compare_refuses_other_items_or_labels(bundle, baselines):
    run_baselines(bundle.folder, "fewer", limit=10, names=["lookup"])
    assert "different items" in tigbench("compare", baselines / "lookup", "fewer", status=1).stderr
    relabel_file(bundle.folder, "relabelled", fill="1s")
    run_baselines("relabelled", "other", names=["lookup"])
    assert "differ in the label" in tigbench("compare", baselines / "lookup", "other", status=1).stderr


def test_damaged_samples_are_located(baselines):
    samples = read_jsonl(next((baselines / "lookup").glob("samples*")))
    del samples[1]["doc"]["label"]
    error = tigbench("compare", baselines / "lookup", write_jsonl(Path("cut.jsonl"), samples), status=1).stderr
    assert "cut.jsonl, line 2: the sample's doc has no 'label'" in error


def test_compare_reads_other_tasks_of_stock_lm_eval(tiny_model):
    """A local stand-in for the general suites, whose data needs a download."""
    from lm_eval._cli import HarnessCLI
    from support.tiny_models import save_tiny_model

    write_jsonl(Path("quiz.jsonl"), [{"q": f"Question {n}?", "a": n % 2} for n in range(12)])
    for part in ("one", "two"):
        Path(f"{part}.yaml").write_text(
            f"{{task: quiz_{part}, dataset_path: json, dataset_kwargs: {{data_files: quiz.jsonl, cache_dir: cache}}, "
            "test_split: train, output_type: multiple_choice, doc_to_text: q, doc_to_target: a, "
            "doc_to_choice: [Lord, Recall], metric_list: [{metric: acc}]}"
        )
    for name, model in (("before", tiny_model), ("after", save_tiny_model("trained", "gpt2"))):
        command = f"run --model_args pretrained={model} --device cpu --tasks one.yaml two.yaml --log_samples -o {name}"
        cli = HarnessCLI()
        cli.execute(cli._parser.parse_args(command.split()))
    [result] = compare("before", "after")
    assert (result.task, result.metric, result.difference.items) == ("quiz", "acc", 24)
    assert result.b == load_run("after", "quiz_one").estimate("acc").mean


def test_the_report_in_a_browser(bundle, open_page):
    reply = {
        "choices": [{"finish_reason": "stop", "message": {"content": f"{MARKUP}</think><answer>Bot Minions</answer>"}}]
    }
    with serving(lambda *_: (200, reply, {})) as address:
        scored = run(ModelSpec(MARKUP, address), bundle=bundle.folder, output="run", limit=40)
    table = tigbench("report", "run", "--bundle", bundle.folder).stdout
    assert "not with people" in table
    assert "| lookup | baseline | 40 |" in table
    assert "| \\<img" in table

    page, right = open_page("report.html"), int(sum(sample["acc"] for sample in scored.samples))
    assert page.locator(".results tr").count() == 1 + 4 + 1
    assert page.locator("#groups th:first-child").all_inner_texts() == ["category", "role", "phase", "won"]
    assert page.locator("#confusion td[title^='Bot Minions, answered Bot Minions']").inner_text() == str(right)
    page.select_option("#filter", "right")
    page.click("#next")
    assert page.locator("#item option").count() == right
    assert "Label: Bot Minions" in page.inner_text("#verdict")
    assert page.inner_text("#reply").startswith(MARKUP)
    assert page.locator("img").count() == 0
    assert page.locator("#map .hero").count() > 0
