import math
from collections import Counter
from pathlib import Path

import pytest
from support.commands import tigtrain
from support.rows import read_jsonl
from support.serving import completion, serving

from tig_bench import Prompter
from tig_train import distill


@pytest.fixture
def teacher(bundle):
    """Knows every train row's label. `reply` makes of the request's number and the right answer what is sent."""
    prompter = Prompter()
    labels = {prompter.prompt(state): label for state, label in bundle.rows("train").collect()["state", "label"].rows()}

    def respond(path, headers, body):
        respond.asked.append(body["messages"][0]["content"])
        return respond.reply(len(respond.asked), prompter.answer(labels[respond.asked[-1]]))

    with serving(respond) as respond.address:
        respond.asked, respond.reply = [], lambda number, answer: completion(content=answer, reasoning="Why.")
        respond.command = [
            "distill",
            "--teacher",
            "r1",
            "--base-url",
            respond.address,
            "--bundle",
            bundle.folder,
            "-o",
            "out",
        ]
        yield respond


def test_reasoning_from_any_field_is_kept_and_the_rest_is_counted(teacher, bundle):
    def reply(number, answer):
        return [
            completion(content=answer, reasoning_content="Why."),
            completion(content=answer, reasoning="Why."),
            (200, b"", {}),
            completion(content=answer, reasoning="Why.", reasoning_content="Why."),
            (429, {}, {"Retry-After": "0.01"}),
            completion(content=f"<think>\nWhy.\n</think>{answer}"),
            completion(content=answer),
            completion(content="<answer>Dragon King</answer>", reasoning="Why."),
            completion("length", content="<think>Hm"),
        ][number - 1]

    teacher.reply = reply
    harvest = distill("r1", teacher.address, "out", bundle=bundle.folder, max_requests=7, concurrent=1)
    traces = read_jsonl(Path("out/traces.jsonl"))
    assert [(trace["reasoning"], trace["teacher"]) for trace in traces] == [("Why.", "r1")] * 4
    assert harvest.dropped == {"no reasoning": 1, "wrong": 1, "out of budget": 1}
    assert harvest.tokens == {"prompt": 7 * 7, "completion": 7 * 3}


def test_an_easy_label_gets_only_its_share(teacher, bundle):
    teacher.reply = lambda number, answer: completion(content="<answer>Bot Minions</answer>", reasoning="Why.")
    output = tigtrain(*teacher.command, "--traces", 20, "--max-requests", 150).stdout
    share = math.ceil(20 * (bundle.rows("train").collect()["label"] == "bot_minions").mean())
    assert Counter(trace["label"] for trace in read_jsonl(Path("out/traces.jsonl"))) == {"bot_minions": share}
    assert len(teacher.asked) == 150
    assert [line.split()[2:] for line in output.splitlines() if line.startswith("bot_minions")] == [[str(share)] * 2]


def test_a_stopped_run_asks_nothing_twice(teacher):
    good = teacher.reply
    teacher.reply = lambda number, answer: (400, {}, {}) if number == 6 else good(number, answer)
    assert "resume" in tigtrain(*teacher.command, "--max-requests", 30, status=1).stderr
    with Path("out/replies.jsonl").open("a") as file:
        file.write('{"id": "cut sh')
    assert "Kept 30 traces of 30 replies" in tigtrain(*teacher.command, "--max-requests", 30).stdout
    assert len(teacher.asked) == 31
    assert "whose teacher was r1" in tigtrain(*teacher.command, "--teacher", "other", status=1).stderr


def test_a_real_server(tiny_model, real_server, bundle):
    harvest = distill(tiny_model, real_server, "out", bundle=bundle.folder, max_requests=2, max_tokens=5, concurrent=1)
    assert harvest.dropped == {"out of budget": 2}
    assert harvest.tokens["completion"] == 10
