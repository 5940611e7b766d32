"""Read a model's answer, and score it. Evaluation and the training reward both use this."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from typing import NamedTuple

from tig_data.errors import TigError
from tig_data.spelling import action_names, find_action, fold, unknown_action

MAX_ACTIONS = 2
_TAG = re.compile(r"<\s*(/?)\s*(think|answer)\s*>", re.IGNORECASE)


class Answer(NamedTuple):
    actions: tuple[str, ...]  # keys, best first; empty if the answer is invalid
    reasoning: str = ""
    problem: str | None = None
    unfinished: bool = False  # it stops inside its reasoning or inside a name, as when the budget runs out


def parse(completion: str, candidates: Collection[str] | None = None) -> Answer:
    """The one answer block outside the reasoning. Without `candidates`, any action may be named."""
    thoughts: list[str] = []
    blocks: list[str] = []
    inside, start, thought_end = None, 0, 0
    for tag in _TAG.finditer(completion):
        closes, name = bool(tag[1]), tag[2].lower()
        if name == "think" and closes:
            if inside != "think":  # the prompt opened this thought, so all that came before was a draft
                start, blocks = thought_end, []
            thoughts.append(completion[start : tag.start()].strip())
            inside, thought_end = None, tag.end()
        elif inside == "think":
            continue
        elif closes:
            blocks += [completion[start : tag.start()]] if inside else []
            inside = None
        else:
            blocks += [""] if inside else []  # a block that was never closed still counts as one
            inside, start = name, tag.end()

    if inside == "think":
        return Answer((), completion[start:].strip(), "reasoning never closed", unfinished=True)
    blocks += [completion[start:]] if inside else []
    first_tag = _TAG.search(completion)
    reasoning = "\n\n".join(thoughts) if thoughts else completion[: first_tag.start() if first_tag else None].strip()
    if len(blocks) != 1:
        return Answer((), reasoning, "several answer blocks" if blocks else "no answer block")
    actions, problem = _actions(blocks[0], candidates)
    return Answer(actions, reasoning, problem, unfinished=bool(problem and inside))


def score(completion: str, label: str, candidates: Collection[str] | None = None) -> float:
    """1.0 if the answer's first action is the label, else 0.0."""
    return float(parse(completion, candidates).actions[:1] == (label_key(label),))


def label_key(label: str) -> str:
    """A mistyped label would score 0 for ever, so it is an error."""
    key = find_action(label)
    if key is None:
        raise TigError(f"the label is an {unknown_action(label)}")
    return key


def generated_answer(prompt: object, completion: str | None, candidates: Collection[str] | None) -> Answer:
    """As `parse`, knowing that some chat templates open the reasoning themselves."""
    return parse("<think>" * opens_reasoning(prompt) + (completion or ""), candidates)


def opens_reasoning(prompt: object) -> bool:
    return isinstance(prompt, str) and prompt.rstrip().endswith("<think>")


def likeliest(scores: Mapping[str, float]) -> Answer:
    """The answer of a model that ranks the candidates: its top two."""
    return Answer(tuple(sorted(scores, key=lambda key: -scores[key])[:MAX_ACTIONS]))


def _actions(block: str, candidates: Collection[str] | None) -> tuple[tuple[str, ...], str | None]:
    if not block.strip():
        return (), "empty answer"
    names = unicodedata.normalize("NFKC", block).split(",", MAX_ACTIONS)
    if len(names) > MAX_ACTIONS:
        return (), "too many actions"
    keys = tuple(action_names().get(fold(name), "") for name in names)
    if not all(key and (candidates is None or key in candidates) for key in keys):
        return (), "not a candidate"
    return tuple(dict.fromkeys(keys)), None
