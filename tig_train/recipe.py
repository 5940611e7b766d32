"""Recipes: a model and its training settings, by name or from a YAML file."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, PositiveInt, ValidationError

from tig_data.errors import TigError, did_you_mean
from tig_data.files.inputs import NOT_UTF8, PathLike, plain_yaml, read_bytes

FOLDER = Path(__file__).with_name("recipes")
MAX_RECIPE_BYTES = 2**20
NANO = "nano"


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: str  # a hub name, a folder, a LoRA adapter, or `nano` for a new tiny model
    lora: dict[str, Any] | None = None  # PEFT's LoraConfig; without it, all weights are trained
    language: Literal["en", "zh"] = "en"
    thinking: bool | None = None  # for chat templates that have this switch
    validate_every: PositiveInt = 100  # steps
    validation_items: int = 200
    max_tokens: PositiveInt = 1024  # of a reply, in validation and scoring
    generation_batch: PositiveInt = 16  # likewise
    patience: PositiveInt = 200  # GRPO stops after this many groups in a row with no signal
    sft: dict[str, Any] = {}  # TRL's SFTConfig
    grpo: dict[str, Any] = {}  # TRL's GRPOConfig

    def starting_model(self, folder: Path) -> str:
        """What a run in this folder starts from. `nano` is created there."""
        return str(folder / "untrained") if self.model == NANO else self.model

    def changed(self, stage: Literal["sft", "grpo"], options: Mapping[str, Any]) -> "Recipe":
        """With each option set: on the recipe if it has such a field, else for the stage's TRL trainer."""
        own = {name: value for name, value in options.items() if name in Recipe.model_fields}
        others = {name: value for name, value in options.items() if name not in own}
        return _checked(self.model_dump() | own | {stage: getattr(self, stage) | others}, "options")


Config = Recipe | PathLike


class _Loader(yaml.SafeLoader):
    """YAML 1.1 would read a learning rate of 1e-5 as text."""


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"\d+(\.\d*)?[eE][-+]?\d+$"), list("0123456789"))


def recipe_names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.yaml"))


def load_recipe(config: Config) -> Recipe:
    """A recipe by name, or from a file, which may start from a named one with `extends`."""
    return config if isinstance(config, Recipe) else _checked(_settings(config), config)


def parse_yaml(data: bytes, origin: object) -> Any:
    try:
        return yaml.load(plain_yaml(data.decode()), _Loader)
    except UnicodeDecodeError:
        raise TigError(f"{origin}: {NOT_UTF8}") from None
    except (yaml.YAMLError, RecursionError) as error:
        line = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise TigError(
            f"{origin}{line}: broken YAML: {getattr(error, 'problem', 'too deeply nested or not text')}"
        ) from None


def _settings(config: PathLike) -> dict[str, Any]:
    path = FOLDER / f"{str(config).lower()}.yaml" if str(config).lower() in recipe_names() else Path(config)
    if not path.is_file():
        hint = did_you_mean(str(config), {name: name for name in recipe_names()})
        raise TigError(f"{config}: no such file or recipe ({', '.join(recipe_names())}){hint}")
    settings = parse_yaml(read_bytes(path, MAX_RECIPE_BYTES), config)
    if not isinstance(settings, dict):
        raise TigError(f"{config}: expected entries like 'model: NAME'")
    parent = settings.pop("extends", None)
    if parent is not None and str(parent).lower() not in recipe_names():
        raise TigError(f"{config}: `extends` names one of {', '.join(recipe_names())}")
    merged = _settings(parent) if parent else {}
    for name, value in settings.items():
        is_section = isinstance(value, dict) and isinstance(merged.get(name), dict)
        merged[name] = merged[name] | value if is_section else value
    return merged


def _checked(settings: dict[str, Any], origin: object) -> Recipe:
    try:
        return Recipe.model_validate(settings)
    except ValidationError as error:
        fault = error.errors()[-1]
        name, cause = str(fault["loc"][0]), fault["msg"]
        if name not in Recipe.model_fields:
            cause = f"unknown setting{did_you_mean(name, {known: known for known in Recipe.model_fields})}"
        raise TigError(f"{origin}: {name}: {cause}") from None
