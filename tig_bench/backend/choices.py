"""Score all continuations of one context in a single pass."""

from collections.abc import Sequence
from typing import Any

import torch


def score_continuations(
    model: Any, cache: Any, context: Sequence[int], continuations: Sequence[Sequence[int]]
) -> list[tuple[float, bool]]:
    """Each continuation's log-probability, and whether it is the greedy one. `cache` holds the context's start.

    The continuations are laid behind the context as a tree, in which a token attends only to its own ancestors.
    """
    cached = cache.get_seq_length()
    stems = list(dict.fromkeys(tuple(tokens[:end]) for tokens in continuations for end in range(len(tokens))))
    place = {stem: number for number, stem in enumerate(stems)}  # the empty stem is the context's last token
    tokens = [*context[cached:], *(stem[-1] for stem in stems[1:])]
    positions = [*range(cached, len(context)), *(len(context) - 1 + len(stem) for stem in stems[1:])]

    sees = torch.ones(len(tokens), cached + len(tokens), dtype=torch.bool).tril(cached)
    tree = sees[-len(stems) :, -len(stems) :].zero_()
    for stem, row in place.items():
        tree[row, [place[stem[:end]] for end in range(len(stem) + 1)]] = True
    mask = torch.zeros(sees.shape, dtype=model.dtype).masked_fill(~sees, torch.finfo(model.dtype).min)

    logits = model(
        input_ids=torch.tensor([tokens], device=model.device),
        position_ids=torch.tensor([positions], device=model.device),
        attention_mask=mask[None, None].to(model.device),
        past_key_values=cache,
        use_cache=True,
        logits_to_keep=len(stems),
    ).logits[0]
    rows = [place[tuple(tokens[:end])] for tokens in continuations for end in range(len(tokens))]
    wanted = torch.tensor([token for tokens in continuations for token in tokens], device=logits.device)
    lengths = [len(tokens) for tokens in continuations]
    log_probs = logits.float().log_softmax(-1)[rows, wanted].cpu().split(lengths)
    are_greedy = (logits.argmax(-1)[rows] == wanted).cpu().split(lengths)
    return [(float(part.sum()), bool(greedy.all())) for part, greedy in zip(log_probs, are_greedy, strict=True)]
