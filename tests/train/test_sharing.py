"""Our trainers against stock TRL, and GRPO against the paper's formula."""

import pytest
import torch
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st
from peft import LoraConfig, get_peft_model
from support.tiny_models import save_tiny_model
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from tig_train import reinforcing
from tig_train.reinforcing import PaperGRPOTrainer
from tig_train.sharing import ATTENTION, Continuations, Tree, share_prefixes
from tig_train.supervising import SharingSFTTrainer

# With plain SGD at rate 1, a step's change of the weights is its gradient.
ONE_STEP = {
    "max_steps": 1, "optim": "sgd", "learning_rate": 1, "max_grad_norm": 0, "use_cpu": True, "bf16": False,
    "save_strategy": "no", "report_to": "none", "activation_checkpointing": False,
}  # fmt: skip
PROMPTS = [f"You advise one player in a battle arena. State: {state}" for state in ("Daji in mid lane, alone", "dead")]
CASES = [
    ("llama", False, False),
    ("llama", True, True),
    ("qwen2", False, True),
    ("qwen3", True, False),
    ("gpt2", False, True),
    ("gemma", False, False),
]


def load(folder, lora=False):
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_pretrained(folder)
    config = LoraConfig(task_type="CAUSAL_LM", target_modules="all-linear")
    return get_peft_model(model, config) if lora else model


def gradient(trainer):
    weights = [weight for weight in trainer.model.parameters() if weight.requires_grad]
    before = [weight.detach().clone() for weight in weights]
    trainer.train()
    return torch.cat([(old - new.detach()).flatten() for old, new in zip(before, weights, strict=True)])


def assert_same(ours, expected):
    assert expected.norm() > 0.01
    assert (ours - expected).norm() / expected.norm() < 1e-3


def parity(completion_ids, **_):
    return [float(tokens[0] % 2) for tokens in completion_ids]


@given(
    st.lists(st.tuples(st.integers(0, 2), st.lists(st.integers(0, 1), min_size=1, max_size=6)), min_size=1, max_size=6)
)
def test_a_tree_holds_each_start_once(padded_rows):
    mask = torch.tensor([([0] * left + [1] * len(row) + [0] * 8)[:8] for left, row in padded_rows])
    ids = torch.tensor([([1] * left + row + [1] * 8)[:8] for left, row in padded_rows])
    tree = Tree(ids, mask)
    assert tree.tokens.shape[1] == len({tuple(row[: end + 1]) for _, row in padded_rows for end in range(len(row))})
    for places, real, (_, row) in zip(tree.places, mask.bool(), padded_rows, strict=True):
        assert tree.tokens[0, places[real]].tolist() == row
        assert tree.positions[0, places[real]].tolist() == list(range(len(row)))


@pytest.mark.parametrize(("architecture", "lora", "checkpointing"), CASES)
def test_sft_gradients_equal_stock(architecture, lora, checkpointing):
    folder = save_tiny_model("model", architecture)
    data = Dataset.from_dict(
        {"prompt": [*PROMPTS, PROMPTS[0]], "completion": [" Lord", " Recall" * 30, " Lord, Tyrant"]}
    )
    options = ONE_STEP | {"activation_checkpointing": checkpointing}
    ours, stock = (
        trainer(load(folder, lora), SFTConfig("out", **options), train_dataset=data)
        for trainer in (SharingSFTTrainer, SFTTrainer)
    )
    assert (ours.model.config._attn_implementation == ATTENTION) == (architecture not in ("gpt2", "gemma"))
    assert_same(gradient(ours), gradient(stock))


@pytest.mark.parametrize(("architecture", "lora", "checkpointing"), CASES)
def test_grpo_samples_and_gradients_equal_stock(architecture, lora, checkpointing):
    folder, data = save_tiny_model("model", architecture), Dataset.from_dict({"prompt": PROMPTS})
    options = ONE_STEP | {
        "activation_checkpointing": checkpointing,
        "loss_type": "grpo",
        "beta": 0.1,
        "temperature": 0.8,
    }
    options |= {"num_generations": 4, "per_device_train_batch_size": 8, "max_completion_length": 6}
    ours, stock = (
        gradient(trainer(load(folder, lora), parity, GRPOConfig("out", **options), data))
        for trainer in (PaperGRPOTrainer, GRPOTrainer)
    )
    assert_same(ours, stock)


@pytest.mark.parametrize("architecture", ["llama", "qwen3"])
@pytest.mark.parametrize("order", ["0", "000", "0011", "000011", "0110"])
@pytest.mark.parametrize("chunk", [None, 3])
def test_generation_equals_stock_however_prompts_repeat(architecture, order, chunk):
    folder = save_tiny_model("model", architecture)
    tokenizer, ours, stock = AutoTokenizer.from_pretrained(folder), load(folder), load(folder)
    share_prefixes(ours)
    batch = tokenizer([PROMPTS[int(n)] for n in order], padding=True, padding_side="left", return_tensors="pt")
    outputs = []
    for model in (ours, stock):
        torch.manual_seed(0)
        options = {"do_sample": True, "max_new_tokens": 5, "output_logits": True, "return_dict_in_generate": True}
        options["prefill_chunk_size"] = chunk
        outputs.append(model.generate(batch["input_ids"], attention_mask=batch["attention_mask"], **options))
    assert isinstance(outputs[0].past_key_values.layers[0], Continuations)
    assert torch.allclose(*(torch.stack(output.logits) for output in outputs), atol=1e-5)


def test_generation_in_half_precision_is_as_exact_as_stock(tiny_model):
    batch = AutoTokenizer.from_pretrained(tiny_model)(PROMPTS[:1] * 2, return_tensors="pt")
    models = [load(tiny_model).to(dtype) for dtype in (torch.bfloat16, torch.bfloat16, torch.float32)]
    share_prefixes(models[0])
    options = {"max_new_tokens": 8, "output_logits": True, "return_dict_in_generate": True}
    options["prefix_allowed_tokens_fn"] = lambda *_: [50]
    ours, stock, exact = (torch.stack(model.generate(batch["input_ids"], **options).logits) for model in models)
    assert (ours - exact).abs().mean() < 1.5 * (stock - exact).abs().mean()


@pytest.mark.parametrize("micro_batch", [2, 4, 8])
def test_grpo_is_the_papers_objective(tiny_model, micro_batch):
    tokenizer, (policy, old, reference) = AutoTokenizer.from_pretrained(tiny_model), map(load, [tiny_model] * 3)
    with torch.no_grad():
        for model in (policy, old):  # apart, so that the KL term and the clipping both act
            model.lm_head.weight += 0.05 * torch.randn_like(model.lm_head.weight)
    groups = [[[11, 5], [12], [14, 9, 9], [13, 7]], [[21] * 9, [22] * 12, [24], [26, 5]]]
    beta, epsilon = reinforcing.DEFAULTS["beta"], 0.2

    def log_probs(model, prompt, completion):
        tokens = torch.tensor([tokenizer.encode(prompt) + completion])
        return model(tokens).logits[0, :-1].log_softmax(-1).gather(1, tokens[0, 1:, None])[-len(completion) :, 0]

    objective, was_clipped = 0, False
    for prompt, group in zip(PROMPTS, groups, strict=True):
        rewards = torch.tensor(parity(group))
        for completion, advantage in zip(group, (rewards - rewards.mean()) / rewards.std(), strict=True):
            now, then, ref = (log_probs(model, prompt, completion) for model in (policy, old, reference))
            ratio, ref_ratio = (now - then).exp(), (ref - now).exp()
            clipped = ratio.clamp(1 - epsilon, 1 + epsilon) * advantage
            was_clipped |= bool((clipped < ratio * advantage).any())
            tokens = torch.min(ratio * advantage, clipped) - beta * (ref_ratio - ref_ratio.log() - 1)
            objective += tokens.sum() / sum(map(len, group)) / len(groups)
    expected = torch.cat([part.flatten() for part in torch.autograd.grad(-objective, list(policy.parameters()))])
    assert was_clipped

    class Scripted(PaperGRPOTrainer):
        def _generate_single_turn(self, prompt_ids, *_):
            return [completion for group in groups for completion in group], None, None

        def _generate_and_score_completions(self, inputs):
            batch = super()._generate_and_score_completions(inputs)
            rows = [
                log_probs(old, prompt, each) for prompt, group in zip(PROMPTS, groups, strict=True) for each in group
            ]
            return batch | {"old_per_token_logps": torch.nn.utils.rnn.pad_sequence(rows, True).detach()}

    sizes = {
        "num_generations": 4,
        "per_device_train_batch_size": micro_batch,
        "gradient_accumulation_steps": 8 // micro_batch,
    }
    config = GRPOConfig("out", shuffle_dataset=False, **reinforcing.DEFAULTS | ONE_STEP | sizes)
    trainer = Scripted(policy, parity, config, Dataset.from_dict({"prompt": PROMPTS}))
    assert_same(gradient(trainer), expected)
    assert trainer.state.log_history[-1]["train_loss"] == pytest.approx(-objective.item(), rel=1e-3)
