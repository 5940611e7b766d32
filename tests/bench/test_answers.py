import pytest
from hypothesis import given
from hypothesis import strategies as st

from tig_bench import Prompter, parse, score
from tig_bench.answers import generated_answer
from tig_data import ACTIONS, TigError
from tig_train import accuracy_reward


@pytest.mark.parametrize(
    "completion",
    [
        "<think>Their jungler is dead.</think><answer>Lord</answer>",
        "<answer>lord</answer>",
        "<ANSWER> LORD\n</ANSWER> Good luck!",
        "<answer>主宰，暴君</answer>",
        "<answer>Baron or Herald, Mid Tower</answer>",
        "Hmm.\n\n<answer>Recall</answer>? No.</think>\n\n<answer>Lord</answer>",
        "<think><answer>Recall</answer></think><answer>Lord</answer>",
        "<think>So.</think><answer>Lord",
    ],
)
def test_tolerated(completion):
    assert score(completion, "lord") == 1.0
    assert score(completion, "tyrant") == 0.0


@pytest.mark.parametrize(
    ("completion", "problem", "unfinished"),
    [
        ("Lord", "no answer block", False),
        ("<think><answer>Lord</answer></think>", "no answer block", False),
        ("<answer>Lord</answer><answer>Lord</answer>", "several answer blocks", False),
        ("<answer>Lord<answer>Lord</answer>", "several answer blocks", False),
        ("<answer> \n</answer>", "empty answer", False),
        ("<answer>Lord, Tyrant, Recall</answer>", "too many actions", False),
        (f"<answer>{', '.join(action.name for action in ACTIONS[1:])}</answer>", "too many actions", False),
        ("<answer>Lor</answer>", "not a candidate", False),
        ("<answer>Lord Tyrant</answer>", "not a candidate", False),
        ("<answer>Lord, Dance</answer>", "not a candidate", False),
        ("<answer>1</answer>", "not a candidate", False),
        ("<answer>Lor", "not a candidate", True),
        ("<think>I'd say <answer>Lord</answer>", "reasoning never closed", True),
        ("<answer>Lord</answer><think>Or", "reasoning never closed", True),
    ],
)
def test_invalid(completion, problem, unfinished):
    answer = parse(completion)
    assert (answer.actions, answer.problem, answer.unfinished) == ((), problem, unfinished)
    assert score(completion, "lord") == 0.0


def test_only_candidates_count():
    assert score("<answer>Allied Red</answer>", "allied_red", candidates=["lord"]) == 0.0


def test_reasoning_that_the_template_opened_must_be_closed():
    assert generated_answer("assistant\n<think>\n", "Maybe <answer>Lord</answer>", ["lord"]).unfinished
    assert generated_answer("assistant\n<think>\n", "So.</think><answer>Lord</answer>", ["lord"])[:2] == (
        ("lord",),
        "So.",
    )


@given(
    st.sampled_from(ACTIONS), st.sampled_from(["en", "zh"]), st.text().filter(lambda text: "think" not in text.lower())
)
def test_the_prompts_own_answer_scores_after_any_reasoning(action, language, reasoning):
    answer = Prompter(language=language).answer(action.key)
    assert (
        score(f"<think>{reasoning}</think>{answer}", action.key)
        == score(f"{reasoning}</think>{answer}", action.key)
        == 1
    )


def test_a_mistyped_label_is_an_error_and_not_a_zero():
    with pytest.raises(TigError, match="did you mean 'lord'"):
        score("<answer>Lord</answer>", "lrod")


def test_the_reward_is_the_score():
    completions = ["<answer>Lord</answer>", [{"role": "assistant", "content": "<answer>Recall, Lord</answer>"}]]
    assert accuracy_reward(completions, label=["lord", "lord"], prompts=None) == [1.0, 0.0]
