"""The published JSON Schemas, generated from the models."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from tig_data.schema.documents import BundleManifest, MacroAction, PriorityTable
from tig_data.schema.frame import Frame
from tig_data.schema.state import GameState

Schema = dict[str, Any]

MODELS: dict[str, type[BaseModel]] = {
    "game_state": GameState,
    "macro_action": MacroAction,
    "frame": Frame,
    "priority_table": PriorityTable,
    "bundle_manifest": BundleManifest,
}


@cache
def json_schema(name: str) -> Schema:
    """One of the schemas in `MODELS`, in draft 2020-12. The result is shared: don't change it."""
    generated = MODELS[name].model_json_schema()
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": generated["title"],
        **_flatten(generated, generated.get("$defs", {})),
    }


def schema_text(name: str) -> str:
    return json.dumps(json_schema(name), indent=2) + "\n"


def write_schemas(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in MODELS:
        (folder / f"{name}.schema.json").write_text(schema_text(name), encoding="utf-8", newline="\n")


def types_of(schema: Schema) -> list[str]:
    return [schema["type"]] if isinstance(schema["type"], str) else list(schema["type"])


def _flatten(node: Schema, definitions: Schema) -> Schema:
    """Inline `$ref` and turn `anyOf` into a list of types, so that validators point at the faulty field."""
    flat: Schema = {}
    if "$ref" in node:
        flat = _flatten(definitions[node["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in node:
        options = [_flatten(option, definitions) for option in node["anyOf"]]
        flat = {key: value for option in options for key, value in option.items()}
        flat["type"] = [option["type"] for option in options]
        if "enum" in flat:
            flat["enum"] = [*flat["enum"], None]
    flat |= {k: v for k, v in node.items() if k not in ("$ref", "$defs", "anyOf", "title", "default")}
    if "items" in node:
        flat["items"] = _flatten(node["items"], definitions)
    if "properties" in node:
        flat["properties"] = {name: _flatten(sub, definitions) for name, sub in node["properties"].items()}
    return flat
