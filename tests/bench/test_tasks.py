"""The tasks, in stock lm-eval."""

import json
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from lm_eval import simple_evaluate
from lm_eval.api.model import LM
from lm_eval.tasks import TaskManager
from support.commands import tigbench, tigdata
from support.rows import write_jsonl

from tig_bench import Prompter, load_run
from tig_bench.running import TASKS_FOLDER
from tig_bench.statistics import clustered_mean


class Scripted(LM):
    """Gives the replies in turn, and keeps what it was asked."""

    def __init__(self, replies):
        super().__init__()
        self.replies = replies

    def generate_until(self, requests):
        self.asked = [request.args for request in requests]
        return self.replies

    def loglikelihood(self, requests):
        self.asked = [request.args for request in requests]
        return [(self.replies.get(request.args[1].strip(), -99), False) for request in requests]

    loglikelihood_rolling = None


def evaluate(model, task, folder, limit, **options):
    manager = TaskManager(include_defaults=False, include_path=str(TASKS_FOLDER), metadata={"tig_bundle": str(folder)})
    results = simple_evaluate(model, tasks=[task], task_manager=manager, limit=limit, **options)["results"][task]
    return {name.removesuffix(",none"): value for name, value in results.items()}


@pytest.fixture(scope="module")
def items(bundle):
    return bundle.rows("test").collect()


def test_metrics_and_their_clustered_errors(bundle, items):
    labels = items["label"][:20]
    other = ["recall" if label == "lord" else "lord" for label in labels]
    forms = [
        "<think>a\n\nb</think><answer>{0}</answer>",
        "<answer>{1}, {0}</answer>",
        "<think>{0}",
        "{0}",
        "<answer>{0}",
    ]
    model = Scripted([forms[n % 5].format(*pair) for n, pair in enumerate(zip(labels, other, strict=True))])
    results = evaluate(model, "tig_macro", bundle.folder, 20)
    assert [results[name] for name in ("acc", "acc_any", "double", "invalid", "unfinished")] == [
        0.4,
        0.6,
        0.2,
        0.4,
        0.2,
    ]
    right = [n % 5 in (0, 4) for n in range(20)]
    assert results["acc_stderr"] == clustered_mean(right, items["match_id"][:20]).stderr
    assert results["acc_line"] == pl.Series(right).filter(labels.str.ends_with("minions")).mean()
    assert "(simulated)" in results["alias"]
    assert model.asked[0][0] == Prompter().prompt(items["state"][0])
    assert model.asked[0][1]["max_gen_toks"] == 1024
    assert not {"\n\n", "</answer>"} & set(model.asked[0][1]["until"])


def test_the_error_of_one_match_is_undefined(bundle):
    assert evaluate(Scripted([""]), "tig_macro_zh", bundle.folder, 1)["acc_stderr"] == "N/A"


def test_choice_is_also_corrected_for_length(bundle, items):
    prompter = Prompter()
    label = prompter.names[items["label"][0]]
    results = evaluate(Scripted({label: -1.01, "None": -1}), "tig_macro_choice", bundle.folder, 1)
    assert len(label) > len("None")
    assert (results["acc"], results["acc_any"], results["acc_norm"]) == (0, 1, 1)


@pytest.mark.parametrize("task", ["tig_macro", "tig_macro_choice"])
def test_examples_come_from_the_train_split(bundle, items, task):
    prompter = Prompter(reasoning=task == "tig_macro")
    model = Scripted([""] if task == "tig_macro" else {})
    evaluate(model, task, bundle.folder, 1, num_fewshot=2)
    prompt, train = model.asked[0][0], bundle.rows("train").collect()
    answer = prompter.answer if task == "tig_macro" else prompter.names.get
    assert (
        sum(f"{prompter.prompt(state)} {answer(label)}" in prompt for state, label in train["state", "label"].rows())
        == 2
    )
    assert prompt.endswith(prompter.prompt(items["state"][0]))


def test_a_wrong_bundle_is_explained():
    with pytest.raises(SystemExit, match="nowhere: not a bundle"):
        evaluate(Scripted([]), "tig_macro", "nowhere", 1)


def test_a_strangers_file_gets_to_a_score_in_plain_lm_eval(frames, tiny_model):
    theirs = {"match_id": "Game No", "player_id": "seat", "time_ms": "t", "action": "did", "state": "obs"}
    rows = pl.read_parquet(frames).drop("game", "source").rename(theirs).with_columns(analyst_note=pl.lit("ok"))
    write_jsonl(Path("theirs.jsonl"), rows.filter(pl.col("t") < 200_000).to_dicts())
    mapping = [word for ours, name in theirs.items() for word in ("--column", f"{ours}={name}")]
    tigdata("validate", "theirs.jsonl", *mapping)
    tigdata("relabel", "theirs.jsonl", "-o", "labelled.jsonl", *mapping)
    tigdata("bundle", "labelled.jsonl", "-o", "bundle", *mapping)
    command = f"""--model hf --model_args pretrained={tiny_model},dtype=float32 --tasks tig_macro --apply_chat_template
        --metadata {{"tig_bundle":"bundle"}} --num_fewshot 1 --limit 6 --gen_kwargs max_gen_toks=8
        --log_samples --output_path stock"""
    result = subprocess.run([sys.executable, "-m", "lm_eval", *command.split()], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "|acc " in result.stdout

    options = ["--num-fewshot", 1, "--limit", 6, "--max-tokens", 8, "-o", "ours"]
    tigbench("run", "--model", tiny_model, "--bundle", "bundle", *options)
    stock, ours = (
        [(s["arguments"]["gen_args_0"]["arg_0"], s["filtered_resps"]) for s in load_run(run).samples]
        for run in ("stock", "ours")
    )
    assert stock == ours
    assert "B - A = 0.0" in tigbench("compare", "stock", "ours").stdout
    results = json.loads(next(Path("stock").rglob("results_*.json")).read_bytes())
    assert results["configs"]["tig_macro"]["metadata"]["tig_data"].startswith("bundle@")


def test_the_general_group_names_tasks_that_lm_eval_has():
    index = TaskManager().task_index
    members = index["tig_general"].cfg["task"]
    assert len(members) == 4
    assert all(name in index for name in members)
