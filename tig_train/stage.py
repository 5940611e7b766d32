"""What SFT and GRPO do alike: settings, rows, resuming and saving."""

import dataclasses
import hashlib
import json
import sys
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import polars as pl
import torch
from transformers import PrinterCallback, ProgressCallback, set_seed

from tig_bench.prompts import Prompter
from tig_data.bundle.reading import open_bundle
from tig_data.errors import TigError, did_you_mean
from tig_data.files.inputs import PathLike
from tig_data.files.outputs import new_file
from tig_data.files.table import rows_at
from tig_data.privacy import shown
from tig_train.card import Trained, write_card
from tig_train.folders import claim, last_checkpoint
from tig_train.monitoring import Progress, Validator
from tig_train.nano import create_nano
from tig_train.recipe import NANO, Recipe
from tig_train.student import Student

HISTORY = "history.json"
# These may change when a run is resumed, because the weights don't depend on them.
_INCIDENTAL = ("save_", "logging_", "valid", "report_to", "hub_", "push_to_hub", "disable_tqdm", "generation_batch")
_DEFAULTS = {"logging_first_step": True, "save_steps": 100, "save_total_limit": 2, "report_to": "none"}


class Stage:
    def __init__(
        self,
        name: Literal["sft", "grpo"],
        recipe: Recipe,
        bundle: PathLike,
        output: PathLike | None,
        config_class: Any,
        defaults: Mapping[str, Any],
        **facts: object,
    ) -> None:
        options = dict(getattr(recipe, name))
        self.name, self.recipe, self.bundle = name, recipe, open_bundle(bundle)
        self.folder = Path(output or options.pop("output_dir", None) or f"runs/{Path(recipe.model).name}--{name}")
        self.args = _trl_config(config_class, {**_DEFAULTS, **defaults, **options, "output_dir": str(self.folder)})
        chosen = recipe.model_dump(exclude={"sft", "grpo", "patience"}) | options
        self.settings = {"stage": name, "bundle": self.bundle.title, "processes": self.args.world_size, **facts}
        self.settings |= {key: value for key, value in chosen.items() if not key.startswith(_INCIDENTAL)}
        if (earlier := Path(recipe.model, HISTORY)).is_file():  # the same path may come to hold another run's weights
            self.settings["starting run"] = hashlib.sha256(earlier.read_bytes()).hexdigest()[:16]

        self._prompter = Prompter(self.bundle.manifest.game, self.bundle.manifest.candidates, recipe.language)
        self._model = recipe.starting_model(self.folder)
        with self.args.main_process_first(local=False):
            claim(self.folder, self.settings)
            if recipe.model == NANO and not Path(self._model).exists():
                create_nano(Path(self._model), self.bundle, self._prompter, self.args.seed)

    @cached_property
    def student(self) -> Student:
        set_seed(self.args.seed)
        return Student(self._model, self.recipe, self._prompter, self.args.bf16)

    def finished(self) -> Trained | None:
        history = self.folder / HISTORY
        return Trained(self.folder, json.loads(history.read_bytes())) if history.exists() else None

    def rows(self, per_step: int) -> pl.DataFrame:
        """As many random train rows as the steps will use, so that no more prompts are written than that."""
        rows = self.bundle.rows("train").select("id", "label", "state")
        if self.args.max_steps <= 0:
            return rows.collect()
        wanted, height = self.args.max_steps * per_step, rows.select(pl.len()).collect().item()
        # Each stage draws other rows. Beyond the split's size, it is gone through again.
        start = self.args.seed * 10_000 + 5000 * (self.name == "grpo")
        seeds = range(start, start + wanted // height + 1)
        return rows_at(rows, pl.concat(pl.int_range(height, eager=True).shuffle(seed) for seed in seeds).head(wanted))

    def train(self, trainer: Any, method: str) -> Trained:
        """Train from the last whole checkpoint, and save the model with its card."""
        trainer.validator = Validator(self.student, self.bundle, self.recipe)
        for callback in (PrinterCallback, ProgressCallback):
            trainer.remove_callback(callback)
        trainer.add_callback(Progress())
        if checkpoint := last_checkpoint(self.folder):
            print(f"Resuming from {checkpoint}.", file=sys.stderr)
        trainer.train(resume_from_checkpoint=checkpoint)
        self._save(trainer, method)
        return Trained(self.folder, trainer.state.log_history)

    def _save(self, trainer: Any, method: str) -> None:
        history = trainer.state.log_history
        if self.args.should_save:
            write_card(Trained(self.folder, history), self.bundle, self.settings, method)
        trainer.save_model()
        if self.args.should_save:
            with new_file(self.folder / HISTORY) as path:
                path.write_text(json.dumps(history, indent=1) + "\n", encoding="utf-8")
        trainer.accelerator.wait_for_everyone()


def _trl_config(config_class: Any, options: dict[str, Any]) -> Any:
    options = {name.replace("gradient_checkpointing", "activation_checkpointing"): v for name, v in options.items()}
    known = {field.name: field.default for field in dataclasses.fields(config_class) if field.init}
    if unknown := next((name for name in options if name not in known), None):
        hint = did_you_mean(unknown, {name: name for name in (*known, *Recipe.model_fields)})
        raise TigError(f"unknown option '{unknown}'{hint}")
    for name, value in options.items():
        if isinstance(known[name], int | float) and isinstance(value, str | list | dict):
            kind = "true or false" if isinstance(known[name], bool) else "a number"
            raise TigError(f"{name} is {shown(value)}; expected {kind}, without quotation marks")
    # TRL's own defaults, bfloat16 and checkpointing, make a CPU about ten times slower.
    device = torch.accelerator.current_accelerator(check_available=True)
    on_cpu = bool(options.get("use_cpu", device is None))
    has_cuda = not on_cpu and torch.cuda.is_available()
    has_bf16 = has_cuda and torch.cuda.is_bf16_supported(including_emulation=False)
    hardware = {"use_cpu": on_cpu, "activation_checkpointing": not on_cpu, "dataloader_pin_memory": has_cuda}
    precision = (
        {"bf16": False} if {"bf16", "fp16"} & options.keys() else {"bf16": has_bf16, "fp16": has_cuda and not has_bf16}
    )
    try:
        return config_class(**hardware | precision | options)
    except (ValueError, TypeError) as error:
        raise TigError(f"TRL refuses these options: {error}") from None
