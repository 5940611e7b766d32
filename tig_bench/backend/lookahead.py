"""Greedy decoding that guesses ahead from repeats in the text, and keeps only the guesses that the model confirms."""

from collections.abc import Callable, Collection
from typing import Any

import torch

MATCH = 2  # tokens that must repeat before we guess
FIRST_GUESS, LONGEST_GUESS = 6, 192


def greedy(
    model: Any,
    cache: Any,
    prompt: list[int],
    max_length: int,
    ends: Collection[int],
    stops: Callable[[list[int]], bool],
) -> list[int]:
    """The prompt and its greedy continuation. `cache` holds the prompt's start."""
    text, reach = list(prompt), FIRST_GUESS
    after: dict[tuple[int, ...], int] = {}  # where the text went on after each run of tokens, the last time
    indexed = MATCH
    while len(text) < max_length:
        after.update((tuple(text[end - MATCH : end]), end) for end in range(indexed, len(text)))
        indexed = len(text)
        repeat = text[after.get(tuple(text[-MATCH:]), len(text)) :]
        guess = (repeat * reach)[: min(reach, max_length - len(text) - 1)]

        fed = torch.tensor([text[cache.get_seq_length() :] + guess], device=model.device)
        logits = model(input_ids=fed, past_key_values=cache, use_cache=True, logits_to_keep=len(guess) + 1).logits
        chosen = logits[0].argmax(-1).tolist()
        right = next((index for index, token in enumerate(guess) if token != chosen[index]), len(guess))
        if right < len(guess):
            cache.crop(right - len(guess))
        reach = min(3 * reach, LONGEST_GUESS) if guess and right == len(guess) else FIRST_GUESS
        for token in chosen[: right + 1]:
            text.append(token)
            if token in ends:
                return text
        if stops(text[len(prompt) :]):
            break
    return text
