"""Models behind an OpenAI-compatible endpoint."""

import json
from pathlib import Path

import pytest
from support.commands import tigbench
from support.rows import state
from support.serving import completion, serving

from tig_bench import load_run

KEY = "sk-not-for-any-log"


@pytest.fixture
def server(monkeypatch):
    """Gives `replies` in turn, and then the last again."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)

    def respond(path, headers, body):
        assert (path, headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
        respond.asked.append(body)
        return respond.replies[min(len(respond.asked), len(respond.replies)) - 1]

    with serving(respond) as address:
        respond.asked, respond.options = [], ["--model", "m", "--base-url", f"{address}/v1", "--batch-size", 1]
        yield respond


def test_reasoning_is_kept_from_any_field(server, bundle):
    answer = "<answer>Lord</answer>"
    server.replies = [
        completion(content=f"<think>Why.</think>{answer}"),
        (200, b"\n\n", {}),
        completion(content=answer, reasoning_content="Why."),
        completion(content=answer, reasoning="Why."),
        completion("length", content=None, reasoning=f"Maybe {answer}"),
    ]
    tigbench("run", *server.options, "--bundle", bundle.folder, "--limit", 4, "-o", "run")
    *finished, cut = load_run("run").samples
    assert {sample["filtered_resps"][0] for sample in finished} == {f"<think>Why.</think>{answer}"}
    assert (cut["invalid"], cut["unfinished"], cut["out_of_budget"]) == (1, 1, 1)
    assert not any(KEY.encode() in path.read_bytes() for path in Path("run").rglob("*") if path.is_file())


def test_the_thinking_switch_is_sent_only_if_given(server, bundle):
    server.replies = [completion(content="")]
    for switch in ([], ["--no-thinking"]):
        tigbench("run", *server.options, "--bundle", bundle.folder, "--limit", 1, "-o", "run", *switch)
    assert [body.get("chat_template_kwargs") for body in server.asked] == [None, {"enable_thinking": False}]


def test_a_failed_run_hides_the_key_and_resumes(server, bundle):
    good = completion(content="<answer>Lord</answer>")
    server.replies = [good, good, (400, {"error": {"message": f"bad request with {KEY}"}}, {})]
    command = ["run", *server.options, "--bundle", bundle.folder, "--limit", 3, "-o", "run"]
    error = tigbench(*command, status=1).stderr
    assert "bad request" in error
    assert KEY not in error
    server.replies = [good]
    tigbench(*command)
    assert len(server.asked) == 4


@pytest.mark.parametrize(
    ("language", "lines"),
    [
        ("en", ["Action: Tyrant (tyrant)", "Alternative: Recall (recall)", "Reasoning: It is free."]),
        ("zh", ["行动：暴君 (tyrant)", "备选：回城 (recall)", "理由：It is free."]),
    ],
)
def test_advise(server, language, lines):
    server.replies = [completion(content="<think>It is\x1b free.</think><answer>Tyrant, Recall</answer>")]
    Path("state.json").write_text(json.dumps(state()))
    assert tigbench("advise", "state.json", *server.options, "--language", language).stdout.splitlines() == lines
    assert ("妲己" if language == "zh" else "Daji") in server.asked[0]["messages"][0]["content"]


def test_a_real_server_gives_what_the_model_gives_locally(tiny_model, real_server, bundle):
    options = ["--model", tiny_model, "--bundle", bundle.folder, "--limit", 3, "--max-tokens", 12]
    tigbench("run", *options, "--batch-size", 1, "-o", "local")
    tigbench("run", *options, "--base-url", real_server, "--batch-size", 1, "-o", "served")
    local, served = ([s["filtered_resps"][0].strip() for s in load_run(run).samples] for run in ("local", "served"))
    assert served == local
