"""Load any model as an lm-eval backend, with the right settings for this hardware."""

import hashlib
import json
import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from lm_eval.api.instance import Instance

from tig_data.errors import TigError, require_extra

CPU_BATCH, GPU_BATCH = 8, 16


class CutShort(str):
    """A reply that its server says ran out of budget."""


@dataclass(frozen=True)
class ModelSpec:
    model: str  # a hub name, a folder, a LoRA adapter, or the name that a server knows
    base_url: str | None = None  # of an OpenAI-compatible server; its key is read from OPENAI_API_KEY
    backend: Literal["fast", "hf", "vllm"] = "fast"
    dtype: str | None = None
    batch_size: int | None = None  # for a server, concurrent requests
    chat_template: bool | None = None  # by default, if the model has one
    thinking: bool | None = None  # for chat templates that have this switch


@dataclass
class LoadedModel:
    lm: Any
    chat_template: bool
    settings: dict[str, Any]  # what is recorded with results
    identity: str  # changes whenever the answers might


def load_model(spec: ModelSpec) -> LoadedModel:
    logging.getLogger("lm_eval").setLevel(logging.ERROR)
    if spec.base_url:
        from tig_bench.chat import Chat
        from tig_bench.server import ServedLM

        lm = ServedLM(Chat(spec.model, spec.base_url, spec.thinking), spec.batch_size or 4)
        return LoadedModel(lm, True, {"backend": "server"}, _digest(spec.model, spec.base_url, spec.thinking))
    require_extra("hf", "torch", "transformers")
    try:
        return _local(spec)
    except (OSError, ValueError) as error:
        raise cannot_load(spec.model, error) from None


def cannot_load(model: str, error: Exception) -> TigError:
    """A mistyped folder is taken for a hub name, so the hub's complaint alone would mislead."""
    tried = (
        "there is no such folder, and as a hub name: "
        if isinstance(error, OSError) and not Path(model).exists()
        else ""
    )
    return TigError(f"{model}: cannot load this model: {tried}{str(error).splitlines()[0]}")


def _local(spec: ModelSpec) -> LoadedModel:
    import torch
    from transformers.utils.peft_utils import find_adapter_config_file

    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    # Most CPUs emulate the half precision that checkpoints ask for, and are several times slower in it.
    dtype = spec.dtype or ("float32" if device.type == "cpu" else "auto")
    weights, options = spec.model, dict[str, Any](dtype=dtype)
    if adapter := find_adapter_config_file(spec.model):
        weights = json.loads(Path(adapter).read_bytes())["base_model_name_or_path"]
        options["lora_local_path" if spec.backend == "vllm" else "peft"] = spec.model
        if (Path(spec.model) / "tokenizer_config.json").exists():
            options["tokenizer"] = spec.model

    if spec.backend == "vllm":
        require_extra("vllm", "vllm")
        os.environ.setdefault("VLLM_LOGGING_STREAM", "ext://sys.stderr")  # stdout is for results
        from lm_eval.models.vllm_causallms import VLLM

        lm = VLLM(weights, batch_size=spec.batch_size or "auto", enforce_eager=device.type == "cpu", **options)
        lm.enable_thinking = spec.thinking
    else:
        from lm_eval.models.huggingface import HFLM

        from tig_bench.backend.model import SharedPrefixLM

        batch_size = spec.batch_size or (CPU_BATCH if device.type == "cpu" else GPU_BATCH)
        backend = SharedPrefixLM if spec.backend == "fast" else HFLM
        # lm-eval's own `enable_thinking` would have the reasoning removed from the samples.
        template = {} if spec.thinking is None else {"enable_thinking": spec.thinking}
        lm = backend(weights, device=device.type, batch_size=batch_size, chat_template_args=template, **options)
    lm.generate_until, lm.loglikelihood = (_never_cutting(lm, lm.generate_until), _never_cutting(lm, lm.loglikelihood))

    has_template = bool(lm.tokenizer.chat_template)
    if spec.chat_template and not has_template:
        raise ValueError("it has no chat template")
    revision = getattr(getattr(lm, "config", None), "_commit_hash", None)
    files = [(f.name, f.stat().st_size, f.stat().st_mtime) for name in (spec.model, weights) for f in _files(name)]
    settings = {"backend": spec.backend, "dtype": dtype, "device": device.type, "revision": revision}
    use_template = has_template if spec.chat_template is None else spec.chat_template
    return LoadedModel(lm, use_template, settings, _digest(spec.model, settings, files))


def _never_cutting(lm: Any, method: Callable[..., Any]) -> Callable[..., Any]:
    """lm-eval would drop the start of a prompt that doesn't fit, and with it the instructions."""

    def checked(requests: list[Instance], *args: Any, **kwargs: Any) -> Any:
        prompt = max(len(lm.tok_encode(text)) for text in {request.args[0] for request in requests})
        endings = [request.args[1] for request in requests]
        if isinstance(endings[0], str):
            reply = max(len(lm.tok_encode(text)) for text in set(endings))
        else:
            reply = max(ending.get("max_gen_toks", lm.max_gen_toks) for ending in endings)
        if prompt + reply > lm.max_length:
            raise TigError(
                f"the longest prompt has {prompt:,} tokens and the reply may take {reply:,}, but the model's "
                f"context holds {lm.max_length:,}; lower --max-tokens or --num-fewshot"
            )
        return method(requests, *args, **kwargs)

    return checked


def _files(folder: str) -> list[Path]:
    return sorted(file for file in Path(folder).glob("*") if file.is_file())


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
