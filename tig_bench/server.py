"""A model behind an OpenAI-compatible chat endpoint, as an lm-eval backend."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import openai
from lm_eval.api.instance import Instance
from lm_eval.api.model import LM
from tqdm import tqdm

from tig_bench.models import CutShort
from tig_data.errors import TigError

RETRIES = 4


class ServedLM(LM):  # type: ignore[misc]
    """Unlike lm-eval's own, it keeps reasoning that comes in a field of its own, and why a reply ended."""

    def __init__(self, model: str, base_url: str, concurrent: int) -> None:
        super().__init__()
        self.model, self.concurrent = model, concurrent
        self._key = os.environ.get("OPENAI_API_KEY", "").strip() or "no-key-given"
        base_url = base_url.rstrip("/").removesuffix("/chat/completions")
        self._client = openai.OpenAI(base_url=base_url, api_key=self._key, max_retries=RETRIES)

    @property
    def tokenizer_name(self) -> str:
        return ""

    def apply_chat_template(self, chat_history: list[dict[str, str]], add_generation_prompt: bool = True) -> str:
        return json.dumps(chat_history, ensure_ascii=False)

    def generate_until(self, requests: list[Instance]) -> list[str]:
        pool = ThreadPoolExecutor(self.concurrent)
        try:
            return list(tqdm(pool.map(self._reply, requests), "Asking", len(requests)))
        finally:
            pool.shutdown(cancel_futures=True)

    def loglikelihood(self, requests: list[Instance]) -> list[Any]:
        raise TigError("a chat server gives no likelihoods; use tig_macro, or a local model")

    loglikelihood_rolling = loglikelihood

    def _reply(self, request: Instance) -> str:
        prompt, options = request.args
        for _ in range(1 + RETRIES):  # busy servers answer 200 with an empty body
            try:
                response = self._client.chat.completions.create(
                    model=self.model, messages=json.loads(prompt), max_tokens=options["max_gen_toks"], temperature=0
                )
            except json.JSONDecodeError:
                continue
            except (openai.AuthenticationError, openai.PermissionDeniedError):
                raise TigError("the server refused the key in OPENAI_API_KEY") from None
            except openai.APIError as error:
                cause = error.message.replace(self._key, "[redacted]")[:300]
                raise TigError(f"the server failed: {cause}. Run this again to resume") from None
            if getattr(response, "choices", None):
                reply = _text_of(response.choices[0])
                self.cache_hook.add_partial("generate_until", request.args, reply)
                return reply
        raise TigError("the server keeps sending replies without a completion. Run this again to resume")


def _text_of(choice: Any) -> str:
    message, is_cut = choice.message, choice.finish_reason == "length"
    text = message.content or ""
    if reasoning := getattr(message, "reasoning_content", None) or getattr(message, "reasoning", None):
        text = f"<think>{reasoning}" + ("" if is_cut and not text else f"</think>{text}")
    return CutShort(text) if is_cut else text
