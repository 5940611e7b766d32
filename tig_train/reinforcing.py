"""GRPO with the paper's objective and binary reward."""

from typing import Any

from datasets import Dataset
from trl.trainer.grpo_config import GRPOConfig
from trl.trainer.grpo_trainer import GRPOTrainer
from trl.trainer.utils import split_tensor_dict

from tig_data.bundle.reading import BUILTIN
from tig_data.errors import TigError, require_extra
from tig_data.files.inputs import PathLike
from tig_train.card import Trained
from tig_train.monitoring import Monitored
from tig_train.recipe import Config, load_recipe
from tig_train.reward import accuracy_reward
from tig_train.sharing import share_prefixes
from tig_train.stage import Stage

DEFAULTS = {
    "loss_type": "dapo",  # with the weights below, this is the paper's
    "beta": 0.04,
    "use_bias_correction_kl": False,
    "max_completion_length": 2048,
    "pad_to_multiple_of": None,
    "disable_dropout": True,
}


class NoSignalError(TigError):
    """Every group's completions got the same reward, so all advantages were zero."""


class PaperGRPOTrainer(Monitored, GRPOTrainer):
    _buffered_inputs: Any

    def __init__(self, *args: Any, patience: int = 200, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.patience, self._silent_groups = patience, 0
        for model in filter(None, (self.model, self.ref_model)):
            share_prefixes(self.accelerator.unwrap_model(model))

    def _prepare_inputs(self, generation_batch: Any) -> Any:
        """As TRL's, which would shuffle a group's completions apart, and so leave them nothing to share."""
        args: Any = self.args
        if self._buffered_inputs is None:
            self._step = self.state.global_step * args.gradient_accumulation_steps
        if self._buffered_inputs is None or self._step % (args.steps_per_generation * self.num_iterations) == 0:
            batch = self._generate_and_score_completions(generation_batch)
            self._watch_signal(len(batch["advantages"]) * args.world_size // self.num_generations)
            if self.loss_type == "dapo":
                batch["tool_mask"] = self._group_weights(batch["completion_mask"])
            self._buffered_inputs = split_tensor_dict(batch, args.steps_per_generation)
        return self._buffered_inputs[self._step % args.steps_per_generation]

    def _group_weights(self, mask: Any) -> Any:
        """TRL divides by the whole batch's tokens, and the paper by each group's. TRL's loss takes this as a factor."""
        tokens = self.accelerator.gather(mask.sum(1)).view(-1, self.num_generations).sum(1).float()
        weights = (tokens.mean() / tokens.clamp(min=1)).repeat_interleave(self.num_generations)
        return weights.view(self.args.world_size, -1, 1)[self.args.process_index].expand_as(mask)

    def _watch_signal(self, groups: int) -> None:
        latest = {name: values[-1] for name, values in self._metrics["train"].items()}
        self._silent_groups = self._silent_groups + groups if latest["frac_reward_zero_std"] == 1 else 0
        is_last = self.state.global_step + 1 == self.state.max_steps
        if self._silent_groups < (min(self.patience, groups * self.state.max_steps) if is_last else self.patience):
            return
        if latest["completions/clipped_ratio"] > 0.5:
            cause = "most replies are cut off at max_completion_length; raise it, or teach the format by SFT first"
        elif latest["invalid"] > 0.5:
            cause = "most answers are invalid; teach the format by SFT first"
        else:
            cause = "the answers to a prompt are all right or all wrong; raise temperature or num_generations"
        raise NoSignalError(
            f"nothing can be learned: in {self._silent_groups:,} groups in a row, all rewards were equal. "
            f"{cause[0].upper()}{cause[1:]}"
        )


def grpo(config: Config, bundle: PathLike = BUILTIN, output: PathLike | None = None, **options: Any) -> Trained:
    """`options` are the recipe's fields, such as `model`, and TRL's. The same call resumes."""
    recipe = load_recipe(config).changed("grpo", options)
    if recipe.grpo.get("use_vllm"):
        require_extra("vllm", "vllm")
    stage = Stage("grpo", recipe, bundle, output, GRPOConfig, DEFAULTS)
    if finished := stage.finished():
        return finished
    args, student = stage.args, stage.student
    completions_per_step = args.train_batch_size * args.gradient_accumulation_steps * args.world_size
    rows = stage.rows(max(completions_per_step, args.generation_batch_size) // args.num_generations)
    prompts = [student.prompt(state) for state in rows["state"]]
    longest = max(map(len, student.encode(sorted(prompts, key=len)[-1000:])))
    student.check_room("a prompt with a reply of max_completion_length", longest + args.max_completion_length)
    candidates = [list(student.prompter.names)] * len(prompts)
    dataset = Dataset.from_dict({"prompt": prompts, "label": rows["label"].to_list(), "candidates": candidates})
    try:
        trainer = PaperGRPOTrainer(
            student.model, accuracy_reward, args, dataset, processing_class=student.tokenizer, patience=recipe.patience
        )
    except ValueError as error:  # such as a vLLM server that was started with too few adapters
        raise TigError(f"TRL refuses this set-up: {error}") from None
    return stage.train(trainer, "GRPO, with a reward of 1 for the player's action and 0 otherwise.")
