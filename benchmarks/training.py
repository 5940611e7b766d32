"""One training step of ours against stock TRL's, each in a process of its own. Stock needs up to 20 GB of memory."""

import os
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor

import click
import torch
from datasets import Dataset
from transformers import AutoConfig, AutoModelForCausalLM, PrinterCallback
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from tig_bench import Prompter
from tig_data import open_bundle
from tig_train import reinforcing, supervising
from tig_train.recipe import Recipe
from tig_train.student import Student
from tig_train.traces import Trace

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TINY = {"hidden_size": 64, "intermediate_size": 192, "num_hidden_layers": 2, "num_attention_heads": 4}
# Stock's best on a CPU, and far from its defaults: float32, no checkpointing, no padding to a multiple of 128.
BEST = {"use_cpu": True, "bf16": False, "activation_checkpointing": False, "pad_to_multiple_of": None}
STOCK_BATCHES = (1, 8)  # the least memory and padding, and our own layout
QUIET = {"max_steps": 1, "save_strategy": "no", "report_to": "none", "disable_tqdm": True}


def any_reward(completion_ids, **_):
    return [float(sum(tokens) % 2) for tokens in completion_ids]


def sft_trainer(is_ours, student, rows, options):
    traces = [Trace(name, label, "", [label]) for name, label in rows["id", "label"].rows()]
    trainer = supervising.SharingSFTTrainer if is_ours else SFTTrainer
    config = SFTConfig(**supervising.DEFAULTS | options)
    return trainer(student.model, config, train_dataset=supervising.examples(student, rows["state"], traces))


def grpo_trainer(is_ours, student, rows, options):
    # Every completion takes its whole budget, so that both sides do the same work.
    lengths = {"generation_kwargs": {"min_new_tokens": options["max_completion_length"]}}
    trainer = reinforcing.PaperGRPOTrainer if is_ours else GRPOTrainer
    data = Dataset.from_dict({"prompt": [student.prompt(rows["state"][0])]})
    return trainer(student.model, any_reward, GRPOConfig(**reinforcing.DEFAULTS | lengths | options), data)


def step(make_trainer, is_ours, is_tiny, options):
    """Seconds, and the process's peak memory in GB."""
    with tempfile.TemporaryDirectory() as folder:
        student = Student(MODEL, Recipe(model=MODEL), Prompter(), bf16=False)
        if is_tiny:
            student = tiny(student, folder)
        rows = open_bundle().rows("train").head(8).collect()
        trainer = make_trainer(is_ours, student, rows, BEST | QUIET | options | {"output_dir": folder})
        trainer.remove_callback(PrinterCallback)
        start = time.perf_counter()
        trainer.train()
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def measure(*arguments):
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        return pool.submit(step, *arguments).result()


def tiny(student, folder):
    texts = [student.prompt(state) for state in open_bundle().rows("train").head(100).collect()["state"]]
    tokenizer = student.tokenizer.train_new_from_iterator(texts, 1000, show_progress=False)
    tokenizer.save_pretrained(folder)
    config = AutoConfig.for_model("llama", vocab_size=len(tokenizer), max_position_embeddings=4096, **TINY)
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return Student(folder, Recipe(model=folder), Prompter(), bf16=False)


WORK = {
    "sft": ("SFT, 8 examples", sft_trainer, False, {}),
    "grpo": ("GRPO, 8 completions of 32 tokens", grpo_trainer, False, {"max_completion_length": 32}),
    "long": ("GRPO on a tiny model, 8 of 2,048 tokens", grpo_trainer, True, {"max_completion_length": 2048}),
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(WORK)))
def main(names):
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    print(
        "| one step | stock's micro-batch | ours | stock TRL | speed | memory |\n| --- | --- | --- | --- | --- | --- |"
    )
    for title, make_trainer, is_tiny, options in map(WORK.get, names or WORK):
        ours = measure(make_trainer, True, is_tiny, options)
        for size in STOCK_BATCHES:
            split = {"per_device_train_batch_size": size, "gradient_accumulation_steps": 8 // size}
            stock = measure(make_trainer, False, is_tiny, options | split)
            each = " | ".join(f"{seconds:.1f} s, {memory:.1f} GB" for seconds, memory in (ours, stock))
            print(f"| {title} | {size} | {each} | {stock[0] / ours[0]:.1f}x | {ours[1] / stock[1]:.0%} |", flush=True)


if __name__ == "__main__":
    main()
