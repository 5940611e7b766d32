"""`tigbench run` and `advise`, on local models."""

import json
import sys
from pathlib import Path

import pytest
from peft import LoraConfig, get_peft_model
from support.commands import tigbench
from support.rows import state
from support.tiny_models import save_tiny_model
from transformers import AutoModelForCausalLM

import tig_bench
from tig_bench.backend import model as backend


def likelihoods(run):
    return [float(value) for sample in run.samples for value, _ in sample["filtered_resps"]]


def test_the_builtin_bundle_is_the_default_and_is_recorded(tiny_model):
    output = tigbench("run", "--model", tiny_model, "--task", "tig_macro_choice", "--limit", 3).stdout
    assert "(simulated): 3 items of 3 matches" in output
    [results] = Path("runs").glob("*/results.json")
    recorded = json.loads(results.read_bytes())["tig_macro_choice"]
    assert recorded["bundle"].startswith("hok-sim-")
    assert recorded["settings"].items() >= {"chat_template": True, "task_version": 1}.items()


def test_by_default_no_run_replaces_another(bundle):
    for model in ("a/final", "b/final"):
        tig_bench.run(save_tiny_model(model), bundle=bundle.folder, limit=1, max_tokens=1)
    assert {tig_bench.load_run(folder).model for folder in Path("runs").iterdir()} == {"a/final", "b/final"}


def test_a_stopped_run_resumes(tiny_model, bundle, monkeypatch):
    score, calls = backend.score_continuations, []

    def stopping_at_the_third(*arguments):
        calls.append(1)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return score(*arguments)

    whole = tig_bench.run(tiny_model, "tig_macro_choice", bundle.folder, "whole", 4)
    monkeypatch.setattr(backend, "score_continuations", stopping_at_the_third)
    with pytest.raises(KeyboardInterrupt):
        tig_bench.run(tiny_model, "tig_macro_choice", bundle.folder, "stopped", 4)
    resumed = tig_bench.run(tiny_model, "tig_macro_choice", bundle.folder, "stopped", 4)
    assert len(calls) == 5
    assert likelihoods(resumed) == pytest.approx(likelihoods(whole), abs=1e-3)


def test_a_lora_adapter_scores_as_its_merged_model(tiny_model, bundle):
    adapted = get_peft_model(AutoModelForCausalLM.from_pretrained(tiny_model), LoraConfig(init_lora_weights=False))
    adapted.save_pretrained("adapter")
    base = likelihoods(tig_bench.run(save_tiny_model("model"), "tig_macro_choice", bundle.folder, "run", 1))
    adapted.merge_and_unload().save_pretrained("model")
    # The same output folder: answers of other weights must not be taken from its cache.
    merged, adapter = (
        likelihoods(tig_bench.run(name, "tig_macro_choice", bundle.folder, "run", 1)) for name in ("model", "adapter")
    )
    assert adapter == pytest.approx(merged, abs=1e-3)
    assert adapter != pytest.approx(base, abs=1e-3)


def test_a_prompt_is_never_cut(bundle):
    save_tiny_model("short", max_position_embeddings=1100)
    error = tigbench("run", "--model", "short", "--bundle", bundle.folder, "--limit", 1, status=1).stderr
    assert "the reply may take 1,024, but the model's context holds 1,100" in error


@pytest.mark.parametrize(
    ("options", "ending", "unfinished"),
    [
        ([], "assistant\n", 0),
        (["--no-chat-template"], "}", 0),
        (["--thinking"], "<think>\n", 1),
        (["--task", "tig_macro_zh", "--num-fewshot", 1], "assistant\n", 0),
    ],
)
def test_templates_thinking_and_the_budget(tiny_model, bundle, options, ending, unfinished):
    tigbench(
        "run", "--model", tiny_model, "--bundle", bundle.folder, "--limit", 1, "--max-tokens", 4, "-o", "run", *options
    )
    [sample] = tig_bench.load_run("run").samples
    assert sample["arguments"]["gen_args_0"]["arg_0"].endswith(ending)
    assert (sample["invalid"], sample["unfinished"], sample["out_of_budget"]) == (1, unfinished, 1)


def test_what_cannot_be_run_is_explained(tiny_model, monkeypatch):
    Path("empty").mkdir()
    assert "there is no such folder" in tigbench("run", "--model", "runs/a--b", "--limit", 1, status=1).stderr
    assert "empty: cannot load this model" in tigbench("run", "--model", "empty", "--limit", 1, status=1).stderr
    Path("empty/thesis.tex").touch()
    assert "thesis.tex" in tigbench("run", "--model", tiny_model, "-o", "empty", status=1).stderr
    monkeypatch.setitem(sys.modules, "torch", None)
    assert 'pip install ".[hf]"' in tigbench("run", "--model", tiny_model, status=1).stderr


def test_advice_from_a_model_that_cannot_answer_fails(tiny_model):
    Path("state.json").write_text(json.dumps(state()))
    assert (
        "no valid answer" in tigbench("advise", "state.json", "--model", tiny_model, "--max-tokens", 4, status=1).stderr
    )
    Path("state.json").write_text(json.dumps(state(side="left")))
    assert "side: found 'left'" in tigbench("advise", "state.json", "--model", tiny_model, status=1).stderr
