"""The file of a teacher's traces: JSON Lines, one trace a line."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from tig_bench.answers import MAX_ACTIONS
from tig_data.errors import TigError
from tig_data.files.json_records import json_records
from tig_data.files.outputs import new_file

TRACES = "traces.jsonl"


class Trace(msgspec.Struct):
    id: str  # of the bundle's row
    label: str
    reasoning: str
    actions: list[str]
    teacher: str | None = None


def write_traces(path: Path, traces: Iterable[Trace], about: Mapping[str, str]) -> None:
    """In the order of their ids, so that the order in which replies came doesn't matter."""
    with new_file(path) as temporary, temporary.open("wb") as file:
        for trace in sorted(traces, key=lambda trace: trace.id):
            file.write(msgspec.json.encode(msgspec.structs.asdict(trace) | dict(about)) + b"\n")


def read_traces(path: Path, train_labels: Mapping[str, str], candidates: Iterable[str]) -> list[Trace]:
    """The traces in a file or a distillation's folder, once each is known to fit a row of the train split."""
    path, traces, offered = path / TRACES if path.is_dir() else path, [], set(candidates)
    for record in json_records(path):
        try:
            if record.values is None:
                raise ValueError(record.problem)
            trace = msgspec.convert(record.values, Trace)
            if train_labels.get(trace.id) != trace.label:
                raise ValueError("the bundle's train split has no row of this id and label; use the teacher's bundle")
            if not 1 <= len(trace.actions) <= MAX_ACTIONS or not offered.issuperset(trace.actions):
                raise ValueError("`actions` must hold one or two of the bundle's candidates")
        except (ValueError, msgspec.ValidationError) as error:
            raise TigError(f"{path}, line {record.line}: {error}") from None
        traces.append(trace)
    if not traces:
        raise TigError(f"{path}: holds no traces")
    return traces
