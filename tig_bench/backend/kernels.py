"""Faster matrix products on CPUs with AVX-512."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import torch


@contextmanager
def onednn_linears(model: torch.nn.Module) -> Iterator[None]:
    """For inference, send float32 layers through oneDNN. Torch's default, MKL, leaves AMD's AVX-512 unused."""
    has_onednn = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
    is_faster = has_onednn and torch.backends.cpu.get_cpu_capability() == "AVX512"
    layers = [
        layer
        for layer in model.modules()
        if is_faster
        and type(layer) is torch.nn.Linear
        and "forward" not in vars(layer)
        and (layer.weight.device.type, layer.weight.dtype) == ("cpu", torch.float32)
    ]
    for layer in layers:
        vars(layer)["forward"] = partial(_linear, layer)
    try:
        yield
    finally:
        for layer in layers:
            del vars(layer)["forward"]


def _linear(layer: torch.nn.Linear, inputs: torch.Tensor) -> torch.Tensor:
    outputs: torch.Tensor = torch.ops.mkldnn._linear_pointwise(inputs, layer.weight, layer.bias, "none", [], "")
    return outputs
