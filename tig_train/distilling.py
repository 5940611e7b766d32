"""Collect a teacher's reasoning for train rows."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tqdm import tqdm

from tig_bench.answers import parse
from tig_bench.chat import Chat, Reply
from tig_bench.prompts import Prompter
from tig_data.bundle.reading import BUILTIN, open_bundle
from tig_data.files.inputs import PathLike
from tig_data.files.outputs import new_file
from tig_train.folders import claim
from tig_train.recipe import Config, load_recipe
from tig_train.traces import TRACES, Trace, write_traces

REPLIES = "replies.jsonl"
ROWS_AT_A_TIME = 10_000

Row = dict[str, Any]


@dataclass
class Harvest:
    """What a teacher's replies have yielded so far."""

    quotas: dict[str, int]
    candidates: list[str]
    keep_wrong: bool
    traces: list[Trace] = field(default_factory=list)
    asked: Counter[str] = field(default_factory=Counter)
    kept: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)
    tokens: Counter[str] = field(default_factory=Counter)

    def add(self, row: Row, reply: Reply) -> None:
        label, answer = row["label"], parse(reply.text, self.candidates)
        self.asked[label] += 1
        self.tokens.update(prompt=reply.prompt_tokens, completion=reply.completion_tokens)
        if not answer.actions:
            self.dropped["out of budget" if reply.is_cut else "invalid"] += 1
        elif answer.actions[0] != label and not self.keep_wrong:
            self.dropped["wrong"] += 1
        elif not answer.reasoning:
            self.dropped["no reasoning"] += 1
        elif self.kept[label] >= self.quotas[label]:
            self.dropped["label full"] += 1
        else:
            self.kept[label] += 1
            self.traces.append(Trace(row["id"], label, answer.reasoning, list(answer.actions)))

    def __str__(self) -> str:
        dropped = ", ".join(f"{count:,} {cause}" for cause, count in self.dropped.most_common()) or "none"
        return "\n".join(
            [
                f"Kept {len(self.traces):,} traces of {self.asked.total():,} replies. Dropped: {dropped}.",
                f"Tokens: {self.tokens['prompt']:,} in prompts, {self.tokens['completion']:,} in replies.",
                f"{'label':<26}{'asked':>8}{'kept':>8}{'wanted':>8}",
                *(f"{key:<26}{n:>8,}{self.kept[key]:>8,}{self.quotas[key]:>8,}" for key, n in self.asked.most_common()),
            ]
        )


def distill(
    teacher: str,
    base_url: str,
    output: PathLike,
    config: Config | None = None,
    bundle: PathLike = BUILTIN,
    traces: int = 1000,
    max_requests: int = 5000,
    concurrent: int = 8,
    max_tokens: int = 4096,
    temperature: float = 0.6,
    keep_wrong: bool = False,
) -> Harvest:
    """Ask until each label has its share of `traces`, or the folder holds `max_requests` replies. It resumes."""
    opened, folder, language = open_bundle(bundle), Path(output), load_recipe(config).language if config else "en"
    train = opened.rows("train").select("id", "label", "state")
    rows = train.drop("state").collect()
    prompter, chat = Prompter(opened.manifest.game, opened.manifest.candidates, language), Chat(teacher, base_url)
    about = {"teacher": teacher, "bundle": opened.title, "language": language}
    claim(folder, {"stage": "distill", **about})
    # A label gets its share of the train split and no more, so that the teacher's easy labels don't take over.
    quotas = {label: math.ceil(traces * count / rows.height) for label, count in rows["label"].value_counts().rows()}
    harvest, earlier = Harvest(quotas, opened.manifest.candidates, keep_wrong), _earlier_replies(folder / REPLIES)
    for row in rows.filter(rows["id"].is_in(list(earlier))).iter_rows(named=True):
        harvest.add(row, earlier[row["id"]])

    def ask(row: Row) -> Reply:
        return chat.ask([{"role": "user", "content": prompter.prompt(row["state"])}], max_tokens, temperature)

    running: dict[Future[Reply], Row] = {}
    failures: list[BaseException] = []

    def finished(leaving: int) -> Iterator[tuple[Row, Reply]]:
        while len(running) > leaving:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                row = running.pop(future)
                if failure := future.exception():
                    failures.append(failure)
                else:
                    yield row, future.result()

    def replies(pool: ThreadPoolExecutor) -> Iterator[tuple[Row, Reply]]:
        batches = (train.slice(start, ROWS_AT_A_TIME).collect() for start in range(0, rows.height, ROWS_AT_A_TIME))
        for row in (row for batch in batches for row in batch.iter_rows(named=True)):
            yield from finished(concurrent - 1)
            if failures or harvest.asked.total() + len(running) >= max_requests:
                break
            if row["id"] not in earlier and harvest.kept[row["label"]] < quotas[row["label"]]:
                running[pool.submit(ask, row)] = row
        yield from finished(0)  # after a failure too: these are paid for

    with ThreadPoolExecutor(concurrent) as pool, (folder / REPLIES).open("a", encoding="utf-8", buffering=1) as log:
        for row, reply in tqdm(replies(pool), "Asking", unit=" replies", initial=len(earlier)):
            log.write(json.dumps({"id": row["id"], **reply._asdict()}) + "\n")
            harvest.add(row, reply)
    if failures:
        raise failures[0]
    write_traces(folder / TRACES, harvest.traces, about)
    with new_file(folder / "yield.txt") as path:
        path.write_text(f"{harvest}\n", encoding="utf-8")
    return harvest


def _earlier_replies(path: Path) -> dict[str, Reply]:
    """A last line that a kill cut short is removed, and its row is asked again."""
    with path.open("a+b") as file:
        file.seek(0)
        lines = [line for line in file if line.endswith(b"\n")]
        file.truncate(sum(map(len, lines)))
    return {record.pop("id"): Reply(**record) for record in map(json.loads, lines)}
