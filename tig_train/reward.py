"""The paper's reward, in the form that TRL's GRPOTrainer calls."""

from collections.abc import Mapping, Sequence

from tig_bench.answers import score

Completion = str | Sequence[Mapping[str, str]]  # text, or the messages of a chat


def accuracy_reward(completions: Sequence[Completion], label: Sequence[str], **columns: object) -> list[float]:
    """1 where the first action of the answer is the row's label, else 0. There is no reward for format."""
    texts = [completion if isinstance(completion, str) else completion[-1]["content"] for completion in completions]
    return [score(text, key) for text, key in zip(texts, label, strict=True)]
