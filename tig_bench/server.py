"""A model behind an OpenAI-compatible chat endpoint, as an lm-eval backend."""

import json
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from lm_eval.api.instance import Instance
from lm_eval.api.model import LM
from tqdm import tqdm

from tig_bench.chat import Chat
from tig_bench.models import CutShort
from tig_data.errors import TigError


class ServedLM(LM):  # type: ignore[misc]
    """Unlike lm-eval's own, it keeps reasoning that comes in a field of its own, and why a reply ended."""

    def __init__(self, chat: Chat, concurrent: int) -> None:
        super().__init__()
        self.chat, self.concurrent = chat, concurrent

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
        reply = self.chat.ask(json.loads(prompt), options["max_gen_toks"], temperature=0)
        text = CutShort(reply.text) if reply.is_cut else reply.text
        self.cache_hook.add_partial("generate_until", request.args, text)
        return text
