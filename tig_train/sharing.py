"""Compute the start that sequences share once, and not once for each.

A batch is laid out as a tree: the prompt's fixed part is its trunk, each state a branch, each completion a twig. The
tree's tokens go through the model as one row, in which a segment attends to its ancestors and itself. That needs no
cache, so it works under gradient checkpointing, and no mask over the whole row, so long completions cost no more.

Generation reads its prompts as such a tree. It then keeps each prompt's keys and values once, for its whole group.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import torch
from torch import Tensor
from torch.nn.attention.bias import causal_lower_right
from torch.nn.functional import pad, scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface, DynamicCache, DynamicLayer
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from tig_bench.backend.architectures import has_plain_attention

ATTENTION = "tig_tree_sdpa"
IGNORED = -100
_CACHE_NAMES = ("cache", "past_key_values")
_PLAIN_INPUTS = {"input_ids", "attention_mask", "labels", "fused_lm_head", "use_cache"}


class Tree:
    def __init__(self, input_ids: Tensor, attention_mask: Tensor) -> None:
        ids, is_real = input_ids.cpu(), attention_mask.bool().cpu()
        # With all padding at the end, sequences that share a start agree column by column.
        rows = torch.nn.utils.rnn.pad_sequence([row[real] for row, real in zip(ids, is_real, strict=True)], True, -1)
        places = torch.zeros_like(rows)
        self.lengths: list[int] = []
        self.ancestors: list[list[int]] = []
        tokens, positions, size = [], [], 0
        pending = [(torch.arange(len(rows)), 0, list[int]())]
        while pending:
            members, start, ancestors = pending.pop()
            rest = rows[members, start:]
            length = int(((rest == rest[0]).all(0) & (rest[0] >= 0)).cumprod(0).sum())
            if length:
                tokens.append(rest[0, :length])
                positions.append(torch.arange(start, start + length))
                places[members, start : start + length] = torch.arange(size, size + length)
                self.lengths.append(length)
                self.ancestors.append(ancestors)
                size, ancestors = size + length, [*ancestors, len(self.lengths) - 1]
            following = rest[:, length : length + 1].flatten()
            pending += [(members[following == t], start + length, ancestors) for t in {*following.tolist()} - {-1}]
        self.tokens, self.positions = (torch.cat(parts)[None].to(input_ids.device) for parts in (tokens, positions))
        self.places = torch.zeros_like(ids).masked_scatter(is_real, places[rows >= 0]).to(input_ids.device)

    def through(self, stock: Callable[..., Any], scored_places: Tensor, **inputs: Any) -> Any:
        """The model's output at these places."""
        no_mask = self.tokens.new_ones((1, 1, 1, 1), dtype=torch.bool)  # in four dimensions, so that none is built
        inputs |= {"input_ids": self.tokens, "position_ids": self.positions, "attention_mask": no_mask}
        return stock(tree=self, scored_places=scored_places, **inputs)


class Continuations(DynamicLayer):
    """A layer's cache that holds the generated tokens of each row, and the prompt of each group of rows."""

    def __init__(self, layer: Any, places: Tensor, rows: int) -> None:
        """`layer` holds a tree's tokens, and `places` says where each group's prompt lies in it."""
        super().__init__()  # type: ignore[no-untyped-call]
        self.prompts = [part[0][:, places].transpose(0, 1).contiguous() for part in (layer.keys, layer.values)]
        self.update(*(part[:1, :, :0].expand(rows, -1, -1, -1) for part in self.prompts))

    def get_seq_length(self) -> int:
        return int(self.prompts[0].shape[2]) + super().get_seq_length()

    def attend(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
        """The query is scaled."""
        (rows, heads, _, size), (keys, values) = key.shape, self.prompts
        groups, _, length, _ = keys.shape

        def times_prompt(by_row: Tensor, prompt: Tensor) -> Tensor:
            by_group = by_row.reshape(groups, -1, *by_row.shape[1:]).transpose(1, 2)
            product = by_group.flatten(2, 3) @ prompt
            return product.view(*by_group.shape[:4], -1).transpose(1, 2).flatten(0, 1)

        tokens, query = query.shape[2], query.reshape(rows, heads, -1, size)
        scores = torch.cat([times_prompt(query, keys.mT), query @ key.mT], dim=-1)
        if mask is not None:
            scores = scores.masked_fill(~mask.tile(query.shape[2] // tokens, 1), torch.finfo(scores.dtype).min)
        weights = scores.softmax(-1, torch.float32).to(value.dtype)
        attended = times_prompt(weights[..., :length], values) + weights[..., length:] @ value
        return attended.reshape(rows, -1, tokens, size).transpose(1, 2)


def share_prefixes(model: Any) -> None:
    """Change a model that TRL has prepared. Inputs and architectures that this can't serve take the stock path."""
    # TRL counts left padding in a token's position and the tree doesn't. Only rotary positions make that the same.
    is_rotary = bool(getattr(model.config, "rope_parameters", None))
    if not (is_rotary and has_plain_attention(model)) or model.config._attn_implementation != "sdpa":
        return
    model = model.get_base_model() if hasattr(model, "get_base_model") else model
    model.config._attn_implementation = ATTENTION
    model.base_model.register_forward_hook(_keep_scored, with_kwargs=True)
    stock = model.forward

    @wraps(stock)
    def forward(*args: Any, **inputs: Any) -> Any:
        given = {name for name, value in inputs.items() if value is not None and not name.startswith("output_")}
        if inputs.get("fused_lm_head") and "attention_mask" in given and given - {"return_dict"} <= _PLAIN_INPUTS:
            return _score(stock, inputs["input_ids"], inputs["attention_mask"], inputs["labels"])
        cache = next((inputs[name] for name in _CACHE_NAMES if name in given), None)
        if type(cache) is DynamicCache and cache.layers and isinstance(cache.layers[0], Continuations):
            return stock(*args, **inputs, continuations=cache.layers)
        if type(cache) is DynamicCache and not cache.get_seq_length() and inputs.get("logits_to_keep") == 1:
            return _prefill(stock, cache, inputs)
        return stock(*args, **inputs)

    model.forward = forward


def _score(stock: Callable[..., Any], input_ids: Tensor, attention_mask: Tensor, labels: Tensor) -> Any:
    tree, is_scored = Tree(input_ids, attention_mask), labels[:, 1:] != IGNORED
    targets = labels[:, 1:][is_scored][None]
    output = tree.through(stock, tree.places[:, :-1][is_scored], shift_labels=targets, fused_lm_head=True)
    per_token = {name: values for name, values in output.items() if values.ndim == 2}
    return replace(
        output, **{n: v.new_zeros(is_scored.shape).masked_scatter(is_scored, v) for n, v in per_token.items()}
    )


def _keep_scored(backbone: Any, args: Any, inputs: dict[str, Any], output: Any) -> None:
    """Only the states that predict a completion's token go on to the vocabulary."""
    if "scored_places" in inputs:
        output.last_hidden_state = output.last_hidden_state[:, inputs["scored_places"]]


def _prefill(stock: Callable[..., Any], cache: Any, inputs: dict[str, Any]) -> Any:
    """Generation's first pass."""
    ids, mask = inputs["input_ids"], inputs.get("attention_mask")
    tree = Tree(ids, torch.ones_like(ids) if mask is None else mask)
    output = tree.through(stock, tree.places[:, -1], **inputs | {"logits_to_keep": 0})
    output.logits = output.logits.transpose(0, 1)
    group = math.gcd(*torch.unique_consecutive(tree.places[:, -1], return_counts=True)[1].tolist())
    for number, layer in enumerate(cache.layers):
        cache.layers[number] = Continuations(layer, tree.places[::group], len(ids))
    return output


def _attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None,
    tree: Tree | None = None,
    continuations: list[Continuations] | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    if continuations:
        return continuations[module.layer_idx].attend(query * options["scaling"], key, value, mask), None
    if tree is None:
        return sdpa_attention_forward(module, query, key, value, mask, **options)
    if query.device.type != "cpu":  # there, the kernels that take a shifted mask need as many keys as queries
        key, value = (part.repeat_interleave(query.shape[1] // key.shape[1], dim=1) for part in (key, value))
    queries, keys, values = (torch.split(part, tree.lengths, dim=2) for part in (query, key, value))
    outputs = []
    for number, (own, ancestors) in enumerate(zip(queries, tree.ancestors, strict=True)):
        seen = [torch.cat([parts[each] for each in (*ancestors, number)], dim=2) for parts in (keys, values)]
        length, total = own.shape[2], seen[0].shape[2]
        # The causal kernel skips half of the work, which is worth padding for if the segment is the larger part.
        is_long = 2 * length > total
        attended = scaled_dot_product_attention(
            pad(own, (0, 0, total - length, 0)) if is_long else own,
            seen[0],
            seen[1],
            attn_mask=None if is_long else causal_lower_right(length, total),
            dropout_p=options.get("dropout", 0.0),
            is_causal=is_long,
            scale=options.get("scaling"),
            enable_gqa=query.shape[1] != key.shape[1],
        )
        outputs.append(attended[:, :, -length:].transpose(1, 2))
    return torch.cat(outputs, dim=1), None


AttentionInterface.register(ATTENTION, _attend)
AttentionMaskInterface.register(ATTENTION, sdpa_mask)
