"""One request to an OpenAI-compatible chat endpoint, with the reasoning kept wherever the server puts it."""

import json
import os
from typing import Any, NamedTuple

import openai

from tig_data.errors import TigError

RETRIES = 4


class Reply(NamedTuple):
    text: str  # reasoning that came in a field of its own is put back between <think> tags
    is_cut: bool  # the budget ran out
    prompt_tokens: int
    completion_tokens: int


class Chat:
    def __init__(self, model: str, base_url: str, thinking: bool | None = None) -> None:
        self.model = model
        self._extras = None if thinking is None else {"chat_template_kwargs": {"enable_thinking": thinking}}
        self._key = os.environ.get("OPENAI_API_KEY", "").strip() or "no-key-given"
        base_url = base_url.rstrip("/").removesuffix("/chat/completions")
        self._client = openai.OpenAI(base_url=base_url, api_key=self._key, max_retries=RETRIES)

    def ask(self, messages: Any, max_tokens: int, temperature: float) -> Reply:
        for _ in range(1 + RETRIES):  # busy servers answer 200 with an empty body
            try:
                response = self._client.chat.completions.create(
                    model=self.model,
                    messages=messages,
                    max_tokens=max_tokens,
                    temperature=temperature,
                    extra_body=self._extras,
                )
            except json.JSONDecodeError:
                continue
            except (openai.AuthenticationError, openai.PermissionDeniedError):
                raise TigError("the server refused the key in OPENAI_API_KEY") from None
            except openai.APIError as error:
                cause = error.message.replace(self._key, "[redacted]")[:300]
                raise TigError(f"the server failed: {cause.rstrip('.')}. Run this again to resume") from None
            if getattr(response, "choices", None):
                return _reply(response)
        raise TigError("the server keeps sending replies without a completion. Run this again to resume")


def _reply(response: Any) -> Reply:
    message, is_cut = response.choices[0].message, response.choices[0].finish_reason == "length"
    text = message.content or ""
    if reasoning := getattr(message, "reasoning_content", None) or getattr(message, "reasoning", None):
        text = f"<think>{reasoning}" + ("" if is_cut and not text else f"</think>{text}")
    tokens = (getattr(response.usage, name, None) or 0 for name in ("prompt_tokens", "completion_tokens"))
    return Reply(text, is_cut, *tokens)
