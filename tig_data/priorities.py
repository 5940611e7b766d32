"""Priority tables: presets, and the YAML and CSV files in which users write their own."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import yaml

from tig_data.actions import ACTIONS, CATEGORIES_ZH, NONE
from tig_data.errors import TigError, did_you_mean
from tig_data.files.inputs import NOT_UTF8, PathLike, plain_yaml, read_bytes, suffix_of
from tig_data.files.sheets import find_header, parse_number, sheet_records
from tig_data.privacy import shown
from tig_data.spelling import action_names, find_action, fold

MAX_TABLE_BYTES = 2**20
YAML = (".yaml", ".yml", ".json")

_PAPER = {category: 90 - 10 * rank for rank, category in enumerate(CATEGORIES_ZH)}
PRESETS: dict[str, Mapping[str, float]] = {
    "paper": _PAPER,
    "defense-first": _PAPER | {"defend_crystal": 110, "defense": 100, "dragon": 90, "hero": 80, "tower": 70},
}

_CATEGORIES = {name: key for key, zh in CATEGORIES_ZH.items() for name in (key, zh)} | {"defence": "defense"}
_COLUMNS = {"action": "action", "动作": "action", "行动": "action", "priority": "priority", "优先级": "priority"}

Priorities = PathLike | Mapping[str, float]


class Entry(NamedTuple):
    line: int | None
    name: str
    value: str


class Problem(NamedTuple):
    line: int | None
    field: str
    message: str


class PriorityError(TigError):
    def __init__(self, origin: object, problems: list[Problem]) -> None:
        places = [f"{origin}, line {p.line}" if p.line else str(origin) for p in problems]
        super().__init__("\n".join(f"{place}: {p.message}" for place, p in zip(places[:20], problems, strict=False)))
        self.problems = problems


def load_priorities(table: Priorities = "paper") -> dict[str, float]:
    """The priority of every action but `none`, from a preset's name, a file or a mapping."""
    if isinstance(table, Mapping):
        return _resolve((Entry(None, str(name), repr(float(value))) for name, value in table.items()), "priorities")
    if preset := _find_preset(os.fspath(table)):
        return load_priorities(preset)
    path = Path(table)
    if not path.is_file():
        hint = did_you_mean(str(table), {name: name for name in PRESETS})
        raise TigError(f"{table}: no such file or preset ({', '.join(PRESETS)}){hint}")
    return _resolve(read_entries(path), path)


def is_priority_name(name: str) -> bool:
    """Whether a column or key suggests a priority table."""
    return fold(name) in (*_COLUMNS, *_CATEGORIES, "priorities", "extends", *action_names())


def read_entries(path: Path) -> list[Entry | Problem]:
    data = read_bytes(path, MAX_TABLE_BYTES)
    return list(_yaml_entries(data) if suffix_of(path) in YAML else _sheet_entries(path))


def priorities_text(priorities: Mapping[str, float], as_csv: bool = False) -> str:
    """A table to edit, highest priority first."""
    ranked = sorted(ACTIONS[1:], key=lambda action: -priorities[action.key])
    rows = [(a.key, str(priorities[a.key]).removesuffix(".0"), a.category) for a in ranked]
    if as_csv:
        return "action,priority\n" + "".join(f"{key},{value}\n" for key, value, _ in rows)
    head = "# A higher number wins. An entry names an action, or a category (given after each action).\npriorities:\n"
    return head + "".join(f"  {f'{key}: {value}':<34}# {category}\n" for key, value, category in rows)


def _find_preset(name: str) -> Mapping[str, float] | None:
    return PRESETS.get(name.strip().lower().replace("_", "-").replace("defence", "defense"))


def _resolve(entries: Iterable[Entry | Problem], origin: object) -> dict[str, float]:
    problems: list[Problem] = []
    inherited: dict[str, float] = {}
    given: dict[str, float] = {}
    for entry in entries:
        if isinstance(entry, Problem):
            problems.append(entry)
            continue
        line, name, text = entry
        key, value = _CATEGORIES.get(fold(name)) or find_action(name), parse_number(text.strip())
        if fold(name) == "extends":
            preset = _find_preset(text)
            inherited = load_priorities(preset) if preset else {}
            if not preset:
                hint = did_you_mean(text, {name: name for name in PRESETS})
                problems.append(Problem(line, "extends", f"{shown(text)} is not a preset ({', '.join(PRESETS)}){hint}"))
        elif key is None:
            hint = did_you_mean(fold(name), action_names() | _CATEGORIES)
            problems.append(Problem(line, "action", f"unknown action or category {shown(name)}{hint}"))
        elif key == NONE:
            continue  # never a detection, so it needs no priority; tables made from the list of actions have it
        elif isinstance(value, str) or not math.isfinite(value):
            message = f"the priority of {key} is {shown(text)}; write a plain number, like 1500 or 1.5"
            problems.append(Problem(line, "priority", message))
        elif given.setdefault(key, value) != value:
            problems.append(Problem(line, "action", f"{key} is given twice, as {given[key]} and {value}"))

    resolved = {a.key: given.get(a.key, given.get(a.category, inherited.get(a.key))) for a in ACTIONS[1:]}
    if not problems and (missing := [key for key, value in resolved.items() if value is None]):
        message = f"no priority for {', '.join(missing)}; add them, or in YAML write 'extends: paper'"
        problems.append(Problem(None, "priorities", message))
    if problems:
        raise PriorityError(origin, problems)
    return {key: float(value) for key, value in resolved.items() if value is not None}


def _sheet_entries(path: Path) -> Iterator[Entry | Problem]:
    header = find_header(path, lambda name: fold(name) in _COLUMNS)
    names = {_COLUMNS[fold(name)]: name for name in header.names if fold(name) in _COLUMNS}
    if len(names) < 2:
        found = ", ".join(map(shown, header.names[:10]))
        yield Problem(header.line, "action", f"expected the columns 'action' and 'priority', found {found}")
        return
    for line, _, cells, problem in sheet_records(path, header):
        if cells is None:
            yield Problem(line, "", problem)
            continue
        name, value = (cells.get(names[column], "").strip() for column in ("action", "priority"))
        if (name or value) and not name.startswith("#"):
            yield Entry(line, name, value)


def _yaml_entries(data: bytes) -> Iterator[Entry | Problem]:
    """Entries at the top or under `priorities`. Nodes keep their lines and repeats, which loading would lose."""
    try:
        root = yaml.compose(plain_yaml(data.decode()), yaml.SafeLoader)
    except UnicodeDecodeError:
        yield Problem(None, "", NOT_UTF8)
        return
    except (yaml.YAMLError, RecursionError) as error:
        mark, cause = (getattr(error, "problem_mark", None), getattr(error, "problem", "too deeply nested or not text"))
        yield Problem(mark and mark.line + 1, "", f"broken YAML: {cause}")
        return
    for key, value in root.value if isinstance(root, yaml.MappingNode) else ():
        is_section = fold(str(key.value)) == "priorities" if isinstance(key, yaml.ScalarNode) else False
        pairs = value.value if is_section and isinstance(value, yaml.MappingNode) else [(key, value)]
        for name, number in pairs:
            if not (isinstance(name, yaml.ScalarNode) and isinstance(number, yaml.ScalarNode)):
                yield Problem(name.start_mark.line + 1, "priorities", "expected entries like 'lord: 90'")
            elif not (number.tag.endswith(":null") and fold(name.value) in ("extends", "priorities")):
                yield Entry(name.start_mark.line + 1, name.value, number.value)
    if not isinstance(root, yaml.MappingNode):
        yield Problem(1, "priorities", "expected entries like 'lord: 90'")
