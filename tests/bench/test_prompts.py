import json
from pathlib import Path

import polars as pl
import pytest
from support.riot_match import match, timeline, write
from support.rows import state
from transformers import AutoTokenizer

from tig_bench import Prompter
from tig_data import import_riot, open_bundle

PINNED = Path(__file__).with_name("prompts")


@pytest.mark.parametrize(
    ("task", "options"),
    [("tig_macro", {}), ("tig_macro_zh", {"language": "zh"}), ("tig_macro_choice", {"reasoning": False})],
)
def test_the_prompt_is_that_of_the_tasks_version(task, options):
    """A changed prompt changes scores: raise the version in the task's YAML file, and pin the new text."""
    version = (Path(__file__).parents[2] / f"tig_bench/tasks/{task}.yaml").read_text().split("version: ")[1][0]
    assert Prompter(**options).prompt(state()) + "\n" == (PINNED / f"{task}-v{version}.txt").read_text("utf-8")


def test_the_fixed_part_comes_first_and_json_last():
    prompter = Prompter("lol", ["lord", "recall"])
    assert "Actions: Baron or Herald, Recall.\n" in prompter.fixed_part
    assert json.loads(prompter.prompt(state()).removeprefix(prompter.fixed_part))["time"] == "1:01"


def test_the_longest_prompts_fit_1000_tokens():
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    import_riot(write(Path("in"), m=match(), t=timeline()), "lol.parquet")
    for game, rows in (("lol", pl.scan_parquet("lol.parquet")), ("hok", open_bundle().rows("test"))):
        prompts = sorted(map(Prompter(game).prompt, rows.collect()["state"].drop_nulls()), key=len)[-200:]
        chats = tokenizer.apply_chat_template(
            [[{"role": "user", "content": p}] for p in prompts], add_generation_prompt=True
        )
        assert 500 < max(map(len, chats["input_ids"])) <= 1000
