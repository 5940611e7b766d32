"""Supervised fine-tuning, on a teacher's traces or on labels alone."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl
from datasets import Dataset
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import SFTTrainer

from tig_data.bundle.reading import BUILTIN, open_bundle
from tig_data.files.inputs import PathLike
from tig_train.card import Trained
from tig_train.monitoring import Monitored
from tig_train.recipe import Config, load_recipe
from tig_train.sharing import IGNORED, share_prefixes
from tig_train.stage import Stage
from tig_train.student import Student
from tig_train.traces import Trace, read_traces

DEFAULTS = {"max_length": None, "pad_to_multiple_of": None, "dataset_kwargs": {"skip_prepare_dataset": True}}
ROWS_AT_A_TIME = 1000


class SharingSFTTrainer(Monitored, SFTTrainer):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        share_prefixes(self.model)


def sft(
    config: Config,
    bundle: PathLike = BUILTIN,
    output: PathLike | None = None,
    traces: PathLike | None = None,
    **options: Any,
) -> Trained:
    """Train on the completions only. `options` are the recipe's fields and TRL's. The same call resumes."""
    recipe, facts, taught = load_recipe(config).changed("sft", options), {}, None
    if traces:
        opened = open_bundle(bundle)
        labels = dict(opened.rows("train").select("id", "label").collect().rows())
        taught = read_traces(Path(traces), labels, opened.manifest.candidates)
        teachers = sorted({trace.teacher or "unknown" for trace in taught})
        facts = {"teachers": teachers, "traces": hashlib.sha256(repr(taught).encode()).hexdigest()[:16]}
    stage = Stage("sft", recipe, bundle, output, SFTConfig, DEFAULTS, **facts)
    if finished := stage.finished():
        return finished
    args = stage.args
    if taught:
        ids = pl.Series("id", [trace.id for trace in taught])
        train = stage.bundle.rows("train").select("id", "state").filter(pl.col("id").is_in(ids.implode()))
        rows = ids.to_frame().join(train.collect(engine="streaming"), on="id", maintain_order="left")
    else:
        rows = stage.rows(args.train_batch_size * args.gradient_accumulation_steps * args.world_size)
        taught = [Trace(name, label, "", [label]) for name, label in rows["id", "label"].rows()]
    dataset = examples(stage.student, rows["state"], taught, args.max_length)
    trainer = SharingSFTTrainer(
        stage.student.model, args, train_dataset=dataset, processing_class=stage.student.tokenizer
    )
    method = f"SFT on {len(dataset):,} " + (
        "traces with a teacher's reasoning." if traces else "labels, without reasoning."
    )
    return stage.train(trainer, method)


def examples(student: Student, states: pl.Series, traces: Iterable[Trace], max_length: int | None = None) -> Dataset:
    """Tokens, and labels that leave out the prompt. An example that doesn't fit is an error."""
    parts, remaining = [], iter(traces)
    for start in range(0, len(states), ROWS_AT_A_TIME):
        prompts, rows = [student.prompt(state) for state in states.slice(start, ROWS_AT_A_TIME)], []
        for prompt, tokens, trace in zip(prompts, student.encode(prompts), remaining, strict=False):
            completion = student.completion(prompt, trace.actions, trace.reasoning)
            student.check_room(f"the example of row {trace.id}", len(tokens) + len(completion), max_length)
            rows.append((tokens + completion, [IGNORED] * len(tokens) + completion))
        parts.append(pl.DataFrame(rows, dict.fromkeys(["input_ids", "labels"], pl.List(pl.Int32)), orient="row"))
    return Dataset(pl.concat(parts).to_arrow(), fingerprint="examples")
