"""Rollouts from a real vLLM, where it is installed."""

import importlib.util
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import pytest
import torch
from support.tiny_models import save_tiny_model

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("vllm"), reason="vLLM is not installed")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="vLLM sleeps only on a GPU")
SYNCS = 3


def any_reward(completion_ids, **_):
    return [float(sum(tokens) % 2) for tokens in completion_ids]


def sampler_gaps(bundle, options):
    """How far vLLM's log-probabilities are from the policy's, by step. The last steps' weights are held back."""
    from trl.generation import vllm_generation
    from trl.generation.vllm_generation import VLLMGeneration

    from tig_train import reinforcing

    vllm_generation.LLM = partial(vllm_generation.LLM, enforce_eager=True, dtype="float32")  # quick, and exact
    sync, allowed = VLLMGeneration.sync_weights, iter(range(SYNCS))
    VLLMGeneration.sync_weights = lambda self: next(allowed, None) is not None and sync(self)
    reinforcing.accuracy_reward = any_reward
    run = reinforcing.grpo(
        "nano", bundle, "out", model=save_tiny_model("model", head_dim=64), use_vllm=True, vllm_max_model_length=2048,
        max_steps=SYNCS + 2, per_device_train_batch_size=16, learning_rate=0.02, warmup_steps=0, logging_steps=1,
        validation_items=0, **options,
    )  # fmt: skip
    return list(run.curve("sampling/sampling_logp_difference/mean").values())


@pytest.mark.parametrize(
    "options",
    [{}, {"lora": {"r": 4}}, pytest.param({"vllm_enable_sleep_mode": True}, marks=needs_gpu)],
    ids=["full", "lora", "sleeping"],
)
def test_the_sampler_follows_the_policy(bundle, options):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:  # a process can hold only one engine
        gaps = pool.submit(sampler_gaps, bundle.folder, options).result()
    assert max(gaps[:SYNCS]) < 3 * gaps[0] + 1e-4
    assert min(gaps[SYNCS:]) > 3 * max(gaps[:SYNCS])
