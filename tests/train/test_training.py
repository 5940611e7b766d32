"""`tigtrain sft`, `grpo` and `experiment`."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
import torch
import yaml
from safetensors.torch import load_file
from support.commands import tigbench, tigtrain
from support.rows import state, write_jsonl
from support.tiny_models import CHAT_TEMPLATE, save_tiny_model

import tig_bench
from tig_bench import Prompter, parse
from tig_data import TigError
from tig_train import grpo, load_recipe, sft
from tig_train.recipe import Recipe, recipe_names
from tig_train.student import Student
from tig_train.supervising import examples
from tig_train.traces import Trace

STAGES = {"sft": sft, "grpo": grpo}
HIDING_TEMPLATE = CHAT_TEMPLATE.replace("message.content", "message.content.split('</think>')[-1]")


def weights(folder):
    [path] = Path(folder).glob("*.safetensors")
    return torch.cat([tensor.flatten() for _, tensor in sorted(load_file(path).items())])


def saved(recipe):
    Path("recipe.yaml").write_text(yaml.safe_dump(recipe.model_dump()))
    return "recipe.yaml"


def test_sft_learns_and_its_output_is_scored_as_it_was_validated(warm, bundle):
    invalid, acc = (list(warm.curve(f"validation_{name}").values()) for name in ("invalid", "acc"))
    assert invalid[0] > invalid[-1] == 0
    scored = tig_bench.run(str(warm.folder), bundle=bundle.folder, limit=8, max_tokens=4, split="validation")
    assert (scored.estimate("acc").mean, scored.estimate("invalid").mean) == (acc[-1], 0)
    card = (warm.folder / "README.md").read_text()
    assert bundle.title in card
    assert "labels, without reasoning" in card
    assert (warm.folder / "training.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("template", "thinking"), [(CHAT_TEMPLATE, None), (HIDING_TEMPLATE, False), (HIDING_TEMPLATE, True), (None, None)],
    ids=["plain", "hiding", "opening", "none"],
)  # fmt: skip
def test_loss_falls_on_the_reasoning_answer_and_end_after_the_benchmarks_prompt(bundle, template, thinking):
    folder, reasoning = save_tiny_model("model", chat_template=template), "Their jungler\n\nis dead. <|end|> 好"
    student = Student(folder, Recipe(model=folder, thinking=thinking), Prompter(), bf16=False)
    states = bundle.rows("test").head(1).collect()["state"]
    [example] = examples(student, states, [Trace("id", "lord", reasoning, ["lord"])])
    taught = [token for token in example["labels"] if token != -100]
    assert example["input_ids"][-len(taught) :] == taught
    assert taught.index(student.tokenizer.eos_token_id) == len(taught) - 1
    assert (
        student.tokenizer.decode(taught[:-1])
        == f"{'' if thinking else '<think>'}{reasoning}</think><answer>Lord</answer>"
    )
    scored = tig_bench.run(tig_bench.ModelSpec(folder, thinking=thinking), bundle=bundle.folder, limit=1, max_tokens=1)
    assert example["input_ids"][: -len(taught)] == student.tokenizer.encode(
        scored.samples[0]["arguments"]["gen_args_0"]["arg_0"]
    )


def test_reasoning_survives_sft_and_grpo(quick, bundle):
    rows = bundle.rows("train").filter(pl.col("label").str.ends_with("_minions")).head(64).collect()
    traces = [
        {"id": name, "label": key, "reasoning": "farm", "actions": [key]} for name, key in rows["id", "label"].rows()
    ]
    write_jsonl(Path("traces.jsonl"), traces)
    sft(quick, bundle.folder, "sft", "traces.jsonl", max_steps=70, warmup_steps=0, learning_rate=3e-3)
    grpo(quick, bundle.folder, "grpo", model="sft", max_completion_length=12)
    Path("state.json").write_text(json.dumps(state()))
    assert "Reasoning: farm" in tigbench("advise", "state.json", "--model", "grpo", "--max-tokens", 12).stdout


def test_nothing_is_cut_and_no_test_row_is_taught(quick, bundle):
    with pytest.raises(TigError, match=r"the example of row sim-.* takes \d+ tokens, and there is room for 20"):
        sft(quick, bundle.folder, "cut", max_length=20)
    name, label = bundle.rows("test").collect()["id", "label"].row(0)
    write_jsonl(Path("traces.jsonl"), [{"id": name, "label": label, "reasoning": "x", "actions": [label]}])
    with pytest.raises(TigError, match="line 1: the bundle's train split has no row"):
        sft(quick, bundle.folder, "leak", "traces.jsonl")


def test_training_never_opens_the_test_split(quick, warm, bundle):
    shutil.copytree(bundle.folder, "bundle")
    next(Path("bundle/data").glob("test*")).unlink()
    sft(quick, "bundle", "sft")
    run = grpo(quick, "bundle", "grpo", model=str(warm.folder), logging_steps=1)
    assert run.history[0].keys() >= {"reward", "completions/mean_length", "kl", "invalid", "frac_reward_zero_std"}
    assert max(run.curve("grad_norm").values()) > 0


@pytest.mark.parametrize("lora", [None, {"r": 4}], ids=["full", "lora"])
@pytest.mark.parametrize("stage", STAGES)
def test_a_killed_run_resumes_to_the_same_weights(quick, warm, bundle, stage, lora):
    options = {"model": str(warm.folder), "lora": lora, "save_steps": 1, "save_total_limit": 9, "max_steps": 5}
    STAGES[stage](quick, bundle.folder, "whole", **options)
    # What a kill leaves while the third checkpoint is being written.
    for name in ("checkpoint-2", "checkpoint-3"):
        shutil.copytree(f"whole/{name}", f"killed/{name}")
    shutil.copy("whole/tigtrain.json", "killed")
    Path("killed/checkpoint-3/trainer_state.json").write_text("{")
    STAGES[stage](quick, bundle.folder, "killed", **options)
    assert not Path("killed/checkpoint-1").exists()
    assert torch.equal(weights("killed"), weights("whole"))
    assert not torch.equal(weights("killed"), weights("whole/checkpoint-2"))
    with pytest.raises(TigError, match="holds a run whose max_steps was 5, and now it is 6"):
        STAGES[stage](quick, bundle.folder, "killed", **options | {"max_steps": 6})


def test_an_adapter_goes_from_sft_through_grpo_to_the_benchmark(quick, warm, bundle):
    sft(quick, bundle.folder, "sft", model=str(warm.folder), lora={"r": 4}, warmup_steps=0)
    assert grpo(quick, bundle.folder, "grpo", model="sft").curve("kl")[1] == pytest.approx(0, abs=1e-6)
    assert not torch.equal(weights("sft"), weights("grpo"))
    assert parse(
        tig_bench.run("grpo", bundle=bundle.folder, limit=1, max_tokens=4).samples[0]["filtered_resps"][0]
    ).actions


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"max_completion_length": 2}, "cut off"), ({"temperature": 0.001}, "all right or all wrong")],
)
def test_grpo_stops_when_nothing_can_be_learned(quick, warm, tiny_model, bundle, options, cause):
    model = tiny_model if cause == "cut off" else str(warm.folder)
    with pytest.raises(TigError, match=f"nothing can be learned: in 8 groups .* {cause}"):
        grpo(quick, bundle.folder, "grpo", model=model, patience=8, validation_items=0, **options)


def test_what_trl_refuses_is_explained(quick, tiny_model, bundle):
    with pytest.raises(TigError, match=r"TRL refuses this set-up: .*reward weights"):
        grpo(quick, bundle.folder, "grpo", model=tiny_model, reward_weights=[1.0, 2.0])


@pytest.mark.parametrize("stage", STAGES)
def test_two_processes_train_as_one(quick, warm, bundle, stage):
    """GRPO's processes sample apart, so there only the rows and the first step's validation can agree."""
    options = ["--config", saved(quick), "--bundle", bundle.folder, "--model", warm.folder, "--warmup_steps", 1]
    options += ["--optim", "sgd", "--learning_rate", 0.1, "--logging_steps", 1]
    tigtrain(stage, *options, "--per_device_train_batch_size", 16, "-o", "one")
    launch = [
        sys.executable,
        "-m",
        "accelerate.commands.launch",
        "--multi_gpu",
        "--num_processes=2",
        "--main_process_port=0",
    ]
    command = [*launch, "-m", "tig_train.cli", stage, *options, "--per_device_train_batch_size", 8, "-o", "two"]
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=200)
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("Trained for 4 steps") == 1
    one, two = (json.loads(Path(name, "history.json").read_text()) for name in ("one", "two"))
    assert json.loads(Path("two/tigtrain.json").read_text())["processes"] == 2
    assert one[0]["validation_acc"] == two[0]["validation_acc"]
    assert not torch.equal(weights("two"), weights(warm.folder))
    if stage == "sft":
        assert torch.allclose(weights("one"), weights("two"), atol=1e-5)


@pytest.mark.parametrize("name", [name for name in recipe_names() if name != "nano"])
def test_a_recipe_runs_at_tiny_size(name, bundle):
    architecture, layers = ("llama", 30) if name == "smollm2" else (name[:5], 2)
    folder = save_tiny_model("model", architecture, max_position_embeddings=8192, num_hidden_layers=layers)
    small = {"model": folder, "max_steps": 1, "deepspeed": None, "validation_items": 1, "max_tokens": 2}
    assert sft(name, bundle.folder, "sft", **small).steps == 1
    with pytest.raises(TigError, match="nothing can be learned"):  # random weights give no valid answer
        grpo(name, bundle.folder, "grpo", **small, use_vllm=False, max_completion_length=2)


def test_options_and_their_typos(bundle):
    Path("mine.yaml").write_text("extends: nano\nsft:\n\tlearning_rate: 2e-5\n")
    assert load_recipe("mine.yaml").sft == load_recipe("nano").sft | {"learning_rate": 2e-5}
    command = ["sft", "--config", "mine.yaml", "--bundle", bundle.folder, "-o", "out", "--validation-items=0"]
    assert "did you mean 'learning_rate'" in tigtrain(*command, "--learning_rat", "1e-3", status=1).stderr
    assert "max_steps is 'ten'; expected a number" in tigtrain(*command, "--max_steps", "ten", status=1).stderr
    assert "did you mean 'nano'" in tigtrain("sft", "--config", "nanno", status=1).stderr
    tigtrain(*command, "--max_steps", 1, "--learning-rate", "1e-3", "--save_strategy", "no", "--gradient_checkpointing")
    noted = json.loads(Path("out/tigtrain.json").read_text())
    assert (noted["learning_rate"], noted["gradient_checkpointing"]) == (0.001, True)


def test_the_experiment_gives_the_papers_table(quick, bundle):
    recipe = quick.changed("sft", {"max_steps": 60, "warmup_steps": 0, "learning_rate": 3e-3})
    command = ["experiment", "--config", saved(recipe), "--bundle", bundle.folder, "-o", "out", "--limit", 40]
    table = tigtrain(*command).stdout
    cells = {
        line.split("|")[1].strip(): line.split("|")[2].split()[0] for line in table.splitlines() if line[:1] == "|"
    }
    assert cells["base"] == cells["GRPO"] == "0.0"
    assert float(cells["SFT + GRPO minus SFT continued"]) == float(cells["SFT + GRPO"]) - float(cells["SFT continued"])
    assert float(cells["SFT"]) == pytest.approx(100 * tig_bench.load_run("out/test/seed-0-sft").estimate("acc").mean)
    assert "GRPO from the base model stopped" in table
    caches = sorted(Path("out").rglob("*.db"))
    again = tigtrain(*command)
    assert again.stdout == table
    assert "step 1/" not in again.stderr
    assert sorted(Path("out").rglob("*.db")) == caches


def test_a_run_is_not_taken_for_done_after_its_starting_model_was_trained_again(quick, bundle):
    short = {"max_steps": 1, "validation_items": 0}
    sft(quick, bundle.folder, "first", **short)
    sft(quick, bundle.folder, "second", model="first", **short)
    shutil.rmtree("first")
    sft(quick, bundle.folder, "first", seed=1, **short)
    with pytest.raises(TigError, match="second: holds a run whose starting run was"):
        sft(quick, bundle.folder, "second", model="first", **short)
