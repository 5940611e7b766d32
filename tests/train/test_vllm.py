"""Rollouts from a real vLLM, where it is installed."""

import importlib.util
import os
import socket
import subprocess
import sys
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


def sampler_gaps(bundle, model, options):
    """How far vLLM's log-probabilities are from the policy's, by step. The last steps' weights are held back."""
    from trl.generation import vllm_generation
    from trl.generation.vllm_generation import VLLMGeneration

    from tig_train import reinforcing

    vllm_generation.LLM = partial(vllm_generation.LLM, enforce_eager=True, dtype="float32")  # quick, and exact
    sync, allowed = VLLMGeneration.sync_weights, iter(range(SYNCS))
    VLLMGeneration.sync_weights = lambda self: next(allowed, None) is not None and sync(self)
    reinforcing.accuracy_reward = any_reward
    run = reinforcing.grpo(
        "nano", bundle, "out", model=model, use_vllm=True, vllm_max_model_length=2048,
        max_steps=SYNCS + 2, per_device_train_batch_size=16, learning_rate=0.02, warmup_steps=0, logging_steps=1,
        validation_items=0, **options,
    )  # fmt: skip
    return list(run.curve("sampling/sampling_logp_difference/mean").values())


def assert_follows(*arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:  # a process can hold only one engine
        gaps = pool.submit(sampler_gaps, *arguments).result()
    assert max(gaps[:SYNCS]) < 3 * gaps[0] + 1e-4
    assert min(gaps[SYNCS:]) > 3 * max(gaps[:SYNCS])


@pytest.mark.parametrize(
    "options",
    [{}, {"lora": {"r": 4}}, pytest.param({"vllm_enable_sleep_mode": True}, marks=needs_gpu)],
    ids=["full", "lora", "sleeping"],
)
def test_a_colocated_sampler_follows_the_policy(bundle, options):
    assert_follows(bundle.folder, save_tiny_model("model", head_dim=64), options)


def test_a_server_follows_an_adapter(bundle):
    """Full weights reach a server only from one GPU to another."""
    model = save_tiny_model("model", head_dim=64)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "vllm.entrypoints.cli.main", "serve", model, "--host=127.0.0.1", f"--port={port}"]
    command += ["--enable-lora", "--max-loras=2", "--logprobs-mode=processed_logprobs", "--enforce-eager"]
    switches = {"VLLM_SERVER_DEV_MODE": "1", "VLLM_ALLOW_RUNTIME_LORA_UPDATING": "1"}
    options = {"lora": {"r": 4}, "vllm_mode": "server", "vllm_server_base_url": f"http://127.0.0.1:{port}"}
    with subprocess.Popen([*command, "--dtype=float32"], env=os.environ | switches) as server:
        try:
            assert_follows(bundle.folder, model, options)
        finally:
            server.terminate()
