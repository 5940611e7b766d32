"""`hf` with the prompts' shared start computed once. What it can't serve exactly takes the stock path."""

import copy
import warnings
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import torch
from lm_eval.api.instance import Instance
from lm_eval.api.registry import register_model
from lm_eval.models.huggingface import HFLM
from tqdm import tqdm
from transformers import DynamicCache

from tig_bench.backend.architectures import has_plain_attention
from tig_bench.backend.choices import score_continuations
from tig_bench.backend.kernels import onednn_linears
from tig_bench.backend.lookahead import greedy

# A continuation's tokens depend on the context's last word only, so there is no need to encode all of it again.
TAIL_CHARACTERS = 200
# Generation settings that leave greedy decoding as it is.
_HARMLESS = {"do_sample", "temperature", "top_p", "top_k", "min_p", "use_cache", "max_length", "transformers_version"}

# Its new name, `cache`, is unknown to the older transformers that vLLM needs.
warnings.filterwarnings("ignore", "`past_key_values` is deprecated", FutureWarning)


@register_model("tig-hf")
class SharedPrefixLM(HFLM):  # type: ignore[misc]
    _shared: list[int]
    _shared_cache: Any

    @property
    def is_served(self) -> bool:
        return (
            has_plain_attention(self.model)
            and self.model.config._attn_implementation in ("sdpa", "eager")
            and self.mixed_precision_dtype is None
            and self.world_size == 1
        )

    def loglikelihood(self, requests: list[Instance], disable_tqdm: bool = False) -> list[tuple[float, bool]]:
        if not self.is_served or self.enable_thinking or not all(r.args[0].strip() and r.args[1] for r in requests):
            return list(super().loglikelihood(requests, disable_tqdm))
        by_context: dict[str, dict[str, Instance]] = {}
        for request in requests:
            by_context.setdefault(request.args[0], {})[request.args[1]] = request
        # As in lm-eval, a context's trailing space belongs to the continuation.
        encoded = [self.tok_encode(context.rstrip()) for context in by_context]
        results = {}
        with torch.no_grad(), onednn_linears(self.model):
            self._share(encoded)
            items = zip(by_context.items(), encoded, strict=True)
            for (context, choices), tokens in tqdm(items, "Scoring", len(encoded), disable=disable_tqdm):
                tail = context[max(len(context.rstrip()) - TAIL_CHARACTERS, 0) :]
                endings = [self._encode_pair(tail, choice)[1] for choice in choices]
                if all(endings) and len(tokens) + max(map(len, endings)) <= self.max_length:
                    scores = score_continuations(self.model, copy.deepcopy(self._shared_cache), tokens, endings)
                else:
                    scores = super().loglikelihood(list(choices.values()), disable_tqdm=True)
                for choice, score in zip(choices, scores, strict=True):
                    results[context, choice] = score
                    self.cache_hook.add_partial("loglikelihood", (context, choice), score)
        return [results[request.args] for request in requests]

    def generate_until(self, requests: list[Instance], disable_tqdm: bool = False) -> list[str]:
        with torch.no_grad(), onednn_linears(self.model):
            self._share([self.tok_encode(request.args[0]) for request in requests] if self.is_served else [])
            return list(super().generate_until(requests, disable_tqdm))

    def _model_generate(self, context: torch.Tensor, max_length: int, stop: list[str], **options: Any) -> Any:
        mask, size = options["attention_mask"], len(self._shared)
        prompts = [row[keep.bool()].tolist() for row, keep in zip(context, mask, strict=True)]
        settings = {**self.model.generation_config.to_diff_dict(), **options}
        settings = {k: v for k, v in settings.items() if k != "attention_mask" and not k.startswith(("_", "output_"))}
        is_plain = not options.get("do_sample") and not options.get("temperature")
        is_plain &= all(name in _HARMLESS or name.endswith("token_id") for name in settings)
        is_single = settings.get("num_beams", 1) == settings.get("num_return_sequences", 1) == 1
        if not size or not is_single or any(prompt[:size] != self._shared for prompt in prompts):
            return super()._model_generate(context, max_length, stop, **options)

        cache = copy.deepcopy(self._shared_cache)
        if is_plain and len(prompts) == 1:
            ends = torch.tensor(settings.get("eos_token_id", [])).flatten().tolist()

            def stops(tokens: list[int]) -> bool:
                return any(text in self.tok_decode(tokens, skip_special_tokens=False) for text in stop)

            return torch.tensor([greedy(self.model, cache, prompts[0], max_length, ends, stops)])
        # Move each row's padding behind the shared start, so that one cache serves all rows.
        context, mask = context.clone(), mask.clone()
        for row, prompt in enumerate(prompts):
            span = context.shape[1] - len(prompt) + size
            context[row, :span], mask[row, :span] = (context[row, :span].roll(size), mask[row, :span].roll(size))
        cache.batch_repeat_interleave(len(prompts))
        options |= {"attention_mask": mask, "past_key_values": cache}
        return super()._model_generate(context, max_length, stop, **options)

    def _share(self, prompts: Sequence[list[int]]) -> None:
        """Compute the start that all prompts share, leaving each at least one token of its own."""
        places = zip(*(prompt[:-1] for prompt in prompts), strict=False)
        self._shared = [same[0] for same in takewhile(lambda tokens: len(set(tokens)) == 1, places)][: self.max_length]
        self._shared_cache = DynamicCache()
        if self._shared:
            tokens = torch.tensor([self._shared], device=self.device)
            self.model(input_ids=tokens, past_key_values=self._shared_cache, use_cache=True, logits_to_keep=1)
