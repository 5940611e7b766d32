"""The models for which sharing a prompt's start is known to change nothing."""

from typing import Any

ARCHITECTURES = ("llama", "qwen2", "qwen3", "gpt2")


def has_plain_attention(model: Any) -> bool:
    """Whether a token's result depends only on its position and on all the tokens before it."""
    config = model.config
    rope = getattr(config, "rope_parameters", None) or {}
    return (
        config.model_type in ARCHITECTURES
        and not getattr(config, "sliding_window", None)
        and rope.get("rope_type") not in ("dynamic", "longrope")  # these change with the input's length
        and not getattr(getattr(model, "active_peft_config", None), "is_prompt_learning", False)
    )
