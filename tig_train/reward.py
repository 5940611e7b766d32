"""The paper's reward, in the form that TRL's GRPOTrainer calls."""

from collections.abc import Callable, Mapping, Sequence

from tig_bench.answers import generated_answer, label_key
from tig_bench.metrics import marks

Completion = str | Sequence[Mapping[str, str]]  # text, or the messages of a chat


def accuracy_reward(
    completions: Sequence[Completion],
    label: Sequence[str],
    prompts: Sequence[object] | None = None,
    candidates: Sequence[Sequence[str]] | None = None,
    log_metric: Callable[[str, float], None] | None = None,
    **columns: object,
) -> list[float]:
    """The benchmark's `acc`: 1 where the answer's first action is the row's label. There is no reward for format."""
    marked = []
    for row, completion in enumerate(completions):
        text = completion if isinstance(completion, str) else completion[-1]["content"]
        answer = generated_answer(prompts and prompts[row], text, candidates[row] if candidates else None)
        marked.append(marks(answer, label_key(label[row])))
    if log_metric:
        log_metric("invalid", sum(each["invalid"] for each in marked) / len(marked))
    return [each["acc"] for each in marked]
