"""The fast backend against stock `hf`."""

import pytest
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM
from support.tiny_models import save_tiny_model

from tig_bench import Prompter
from tig_bench.backend.architectures import ARCHITECTURES
from tig_bench.backend.model import SharedPrefixLM

CASES = {name: {"architecture": name} for name in ARCHITECTURES} | {
    "sliding window": {
        "architecture": "qwen2",
        "use_sliding_window": True,
        "sliding_window": 64,
        "max_window_layers": 0,
    },
    "another": {"architecture": "gemma"},
}


@pytest.fixture(scope="module", params=CASES)
def backends(request, tmp_path_factory):
    folder = save_tiny_model(tmp_path_factory.mktemp("model"), **CASES[request.param])
    fast, stock = (backend(folder, device="cpu", dtype="float32") for backend in (SharedPrefixLM, HFLM))
    assert fast.is_served == (request.param in ARCHITECTURES)
    return fast, stock


@pytest.fixture(scope="module")
def prompts(bundle):
    prompter = Prompter(candidates=["lord"], reasoning=False)
    return [prompter.prompt(state) for state in bundle.rows("test").head(3).collect()["state"]]


def requests(pairs):
    return [Instance("", {}, pair, 0) for pair in pairs]


@pytest.mark.parametrize(("ending", "gap"), [("", " "), ("\n", "")], ids=["plain", "chat"])
def test_the_same_log_probabilities(backends, prompts, ending, gap):
    names = ["Lord", "Top Tower", "Top Hero", "Top Hero again", "Defend Top Tower", "上路推塔"]
    asked = requests((prompt + ending, gap + name) for prompt in prompts[:2] for name in names)
    fast, stock = (backend.loglikelihood(asked) for backend in backends)
    assert [value for value, _ in fast] == pytest.approx([value for value, _ in stock], abs=1e-3)
    assert [greedy for _, greedy in fast] == [greedy for _, greedy in stock]


@pytest.mark.parametrize("batch_size", [1, 3])
def test_the_same_greedy_text(backends, prompts, batch_size):
    fast, stock = backends
    fast.batch_size_per_gpu = batch_size
    asked = requests((prompt, {"until": ["Tower"], "max_gen_toks": 24, "do_sample": False}) for prompt in prompts)
    expected = stock.generate_until(asked)
    assert fast.generate_until(asked) == expected
    assert any(expected)


def test_a_real_model_that_repeats_itself_gives_the_same_text_in_fewer_passes():
    fast = SharedPrefixLM("HuggingFaceTB/SmolLM2-135M-Instruct", device="cpu", dtype="float32")
    asked = requests([("top, mid, bot, top, mid, bot, top, mid,", {"until": ["\0"], "max_gen_toks": 30})])
    expected, passes = HFLM(fast.model, tokenizer=fast.tokenizer).generate_until(asked), []
    fast.model.register_forward_hook(lambda *_: passes.append(1))
    assert fast.generate_until(asked) == expected
    assert len(passes) < 15
