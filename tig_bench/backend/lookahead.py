"""Greedy decoding that guesses ahead from repeats in the text, and keeps only the guesses that the model confirms."""

from collections.abc import Callable, Collection
from itertools import cycle, islice
from typing import Any

import torch

REPEATS = (96, 48, 24, 12, 6, 3, 2)  # lengths in tokens


def greedy(
    model: Any,
    cache: Any,
    prompt: list[int],
    max_length: int,
    ends: Collection[int],
    stops: Callable[[list[int]], bool],
) -> list[int]:
    """The prompt and its greedy continuation. `cache` holds the prompt's start."""
    text = list(prompt)
    while len(text) < max_length:
        guess = _guess(text)[: max_length - len(text) - 1]
        fed = torch.tensor([text[cache.get_seq_length() :] + guess], device=model.device)
        logits = model(input_ids=fed, past_key_values=cache, use_cache=True, logits_to_keep=len(guess) + 1).logits
        chosen = logits[0].argmax(-1).tolist()
        right = next((index for index, token in enumerate(guess) if token != chosen[index]), len(guess))
        if right < len(guess):
            cache.crop(right - len(guess))
        for token in chosen[: right + 1]:
            text.append(token)
            if token in ends:
                return text
        if stops(text[len(prompt) :]):
            break
    return text


def _guess(text: list[int]) -> list[int]:
    """What came next when the text last ended as it does now. The longer that repeat, the further we guess."""
    letters = "".join(map(chr, text))
    for length in REPEATS:
        if (start := letters.rfind(letters[-length:], 0, -1)) >= 0:
            return list(islice(cycle(text[start + length :]), 2 * length))
    return []
