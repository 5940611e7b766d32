"""The model to be trained, and the benchmark's prompts and answers as its tokens."""

from pathlib import Path
from typing import Any

import torch
from peft import AutoPeftModelForCausalLM, LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils.peft_utils import find_adapter_config_file
from trl.chat_template_utils import get_chat_template_end_of_turn_token_id

from tig_bench.answers import opens_reasoning
from tig_bench.models import cannot_load
from tig_bench.prompts import Prompter, State
from tig_data.errors import TigError
from tig_train.recipe import Recipe


class Student:
    def __init__(self, name: str, recipe: Recipe, prompter: Prompter, bf16: bool) -> None:
        self.prompter = prompter
        self._template = {} if recipe.thinking is None else {"enable_thinking": recipe.thinking}
        try:
            self.model = _load(name, recipe.lora, bf16)
            has_tokenizer = not Path(name).is_dir() or (Path(name) / "tokenizer_config.json").exists()
            self.tokenizer: Any = AutoTokenizer.from_pretrained(name if has_tokenizer else self.model.name_or_path)
        except (OSError, ValueError, TypeError) as error:
            raise cannot_load(name, error) from None
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        end_of_turn = get_chat_template_end_of_turn_token_id(self.tokenizer) if self.tokenizer.chat_template else None
        self.end: int = self.tokenizer.eos_token_id if end_of_turn is None else end_of_turn
        known = torch.tensor(self.model.generation_config.eos_token_id or []).flatten().tolist()
        self.model.generation_config.eos_token_id = list(dict.fromkeys([self.end, self.tokenizer.eos_token_id, *known]))

    def prompt(self, state: State) -> str:
        """As lm-eval renders it."""
        text = self.prompter.prompt(state)
        if not self.tokenizer.chat_template:
            return text
        chat = [{"role": "user", "content": text}]
        return str(
            self.tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True, **self._template)
        )

    def encode(self, prompts: list[str]) -> list[list[int]]:
        has_start = bool(self.tokenizer.bos_token) and prompts[0].startswith(self.tokenizer.bos_token)
        return list(self.tokenizer(prompts, add_special_tokens=not has_start)["input_ids"])

    def completion(self, prompt: str, actions: list[str], reasoning: str = "") -> list[int]:
        """What the model is to generate. It never goes through the chat template, which may drop reasoning."""
        is_open = opens_reasoning(prompt)
        thought = f"{'' if is_open else '<think>'}{reasoning}</think>" if reasoning or is_open else ""
        text = thought + self.prompter.answer(*actions)
        return [*self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True), self.end]

    def check_room(self, what: str, tokens: int, limit: int | None = None) -> None:
        room = min(filter(None, [limit, getattr(self.model.config, "max_position_embeddings", None), 2**31]))
        if tokens > room:
            raise TigError(f"{what} takes {tokens:,} tokens, and there is room for {room:,}; nothing is cut to fit")


def _load(name: str, lora: dict[str, Any] | None, bf16: bool) -> Any:
    """An adapter goes on being trained. Weights that are trained stay in float32, where small updates survive."""
    frozen = torch.bfloat16 if bf16 else torch.float32
    if find_adapter_config_file(name):
        return AutoPeftModelForCausalLM.from_pretrained(name, is_trainable=True, dtype=frozen)
    # An adapter names its base model, and must find it from any folder.
    name = str(Path(name).resolve()) if Path(name).is_dir() else name
    if lora is None:
        return AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    config = LoraConfig(**{"task_type": "CAUSAL_LM", "target_modules": "all-linear", **lora})
    return get_peft_model(AutoModelForCausalLM.from_pretrained(name, dtype=frozen), config)
