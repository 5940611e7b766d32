"""What a trainer reports as it goes: validation accuracy, time spent, and a progress line."""

import sys
import time
from typing import Any

import torch
from tqdm import tqdm
from transformers import TrainerCallback
from trl.models.utils import unwrap_model_for_generation

from tig_bench.answers import generated_answer
from tig_bench.metrics import marks
from tig_data.bundle.reading import Bundle
from tig_train.recipe import Recipe
from tig_train.student import Student

SHOWN = {
    "loss": "loss",
    "reward": "reward",
    "completions/mean_length": "length",
    "kl": "KL",
    "invalid": "invalid",
    "frac_reward_zero_std": "no signal",
    "sampling/sampling_logp_difference/mean": "sampler gap",
    "validation_acc": "validation acc",
    "validation_invalid": "validation invalid",
}


class Validator:
    """Greedy answers on the validation split's first rows. They draw no random number, so training stays as it is."""

    def __init__(self, student: Student, bundle: Bundle, recipe: Recipe) -> None:
        self.student, self.recipe = student, recipe
        is_wanted = recipe.validation_items > 0 and "validation" in bundle.splits
        rows = bundle.rows("validation").head(recipe.validation_items).collect().to_dicts() if is_wanted else []
        self.items = [(student.prompt(row["state"]), row["label"]) for row in rows]
        if self.items:
            longest = max(map(len, student.encode([prompt for prompt, _ in self.items])))
            student.check_room("a validation prompt with a reply of max_tokens", longest + recipe.max_tokens)

    def scores(self, trainer: Any) -> dict[str, float]:
        own, size = self.items[trainer.args.process_index :: trainer.args.world_size], self.recipe.generation_batch
        totals = torch.zeros(2, device=trainer.args.device)
        checkpointing = trainer.args.gradient_checkpointing_kwargs
        trainer.model.eval()
        with unwrap_model_for_generation(
            trainer.model_wrapped, trainer.accelerator, gradient_checkpointing_kwargs=checkpointing
        ) as model:
            for start in range(0, len(own), size):
                prompts, labels = zip(*own[start : start + size], strict=True)
                for prompt, label, reply in zip(prompts, labels, self._replies(model, list(prompts)), strict=True):
                    marked = marks(generated_answer(prompt, reply, self.student.prompter.names), label)
                    totals += totals.new_tensor([marked["acc"], marked["invalid"]])
        trainer.model.train()
        acc, invalid = (trainer.accelerator.reduce(totals, "sum") / len(self.items)).tolist()
        return {"validation_acc": acc, "validation_invalid": invalid}

    def _replies(self, model: Any, prompts: list[str]) -> list[str]:
        tokenizer = self.student.tokenizer
        batch = tokenizer.pad({"input_ids": self.student.encode(prompts)}, padding_side="left", return_tensors="pt")
        options = {"do_sample": False, "use_cache": True, "pad_token_id": tokenizer.pad_token_id, "synced_gpus": False}
        texts = model.generate(**batch.to(model.device), max_new_tokens=self.recipe.max_tokens, **options)
        return list(tokenizer.batch_decode(texts[:, batch["input_ids"].shape[1] :], skip_special_tokens=True))


class Monitored:
    """For a TRL trainer. It adds validation and the seconds of training to the log, and uploads nothing by itself."""

    validator: Validator | None = None
    state: Any
    _since: float

    def train(self, *args: Any, **kwargs: Any) -> Any:
        self._since = time.perf_counter()
        return super().train(*args, **kwargs)  # type: ignore[misc]

    def log(self, logs: dict[str, float], start_time: float | None = None) -> None:
        history, step = self.state.log_history, self.state.global_step
        logs["seconds"] = (history[-1]["seconds"] if history else 0) + time.perf_counter() - self._since
        if self.validator and self.validator.items:
            last = max((entry["step"] for entry in history if "validation_acc" in entry), default=None)
            every = self.validator.recipe.validate_every
            if last is None or step // every > last // every or last < step == self.state.max_steps:
                logs |= self.validator.scores(self)
        super().log(logs, start_time)  # type: ignore[misc]
        self._since = time.perf_counter()

    def create_model_card(self, *args: Any, **kwargs: Any) -> None:
        """Ours is written at the end."""

    def _send_telemetry(self) -> None:
        """TRL would report each run to its makers."""


class Progress(TrainerCallback):
    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        is_quiet = not (state.is_world_process_zero and sys.stderr.isatty())
        self.bar = tqdm(total=state.max_steps, initial=state.global_step, leave=False, disable=is_quiet)

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.bar.update()

    def on_log(self, args: Any, state: Any, control: Any, **extras: Any) -> None:
        logs = extras["logs"]
        figures = [f"{name} {logs[key]:.3g}" for key, name in SHOWN.items() if logs.get(key) is not None]
        if figures and state.is_world_process_zero:
            tqdm.write(f"step {state.global_step}/{state.max_steps}: {', '.join(figures)}", file=sys.stderr)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self.bar.close()
