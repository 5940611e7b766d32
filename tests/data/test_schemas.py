import json
from pathlib import Path

import jsonschema
import polars as pl
import pytest
from support.commands import tigdata

from tig_data import ACTIONS
from tig_data.cli import SCHEMAS
from tig_data.schema.publish import MODELS, json_schema, schema_text
from tig_data.spelling import find_action

PUBLISHED = Path(__file__).parents[2] / "schemas"


def fields(schema):
    for name, field in schema.get("properties", {}).items():
        yield name, field
        yield from fields(field.get("items", field))


def test_published_schemas_are_the_generated_ones():
    """After changing a model, run `tigdata schema -o schemas`."""
    published = {path.name: path.read_text("utf-8") for path in PUBLISHED.iterdir()}
    assert published == {f"{name}.schema.json": schema_text(name) for name in MODELS}
    assert set(SCHEMAS) == set(MODELS)


@pytest.mark.parametrize("name", MODELS)
def test_schema_is_valid_and_describes_every_field(name):
    schema = json.loads(tigdata("schema", name).stdout)
    jsonschema.Draft202012Validator.check_schema(schema)
    assert [field for field, content in fields(schema) if not content.get("description")] == []


def test_simulated_rows_fit_the_frame_schema(labelled):
    validator = jsonschema.Draft202012Validator(json_schema("frame"))
    for row in pl.read_parquet(labelled).drop_nulls("state").sample(20, seed=0).to_dicts():
        validator.validate(row)


def test_each_action_is_found_by_id_key_and_both_names():
    assert [action.id for action in ACTIONS] == list(range(44))
    for action in ACTIONS:
        jsonschema.validate(action._asdict(), json_schema("macro_action"))
        spellings = (action.id, action.key.upper(), f" {action.name.lower()} ", action.name_zh)
        assert {find_action(spelling) for spelling in spellings} == {action.key}


def test_a_game_lists_its_own_actions_under_its_own_names():
    assert len(tigdata("actions").stdout.splitlines()) == 44
    league = tigdata("actions", "--game", "lol").stdout
    assert "Baron or Herald" in league
    assert "void_spirit" not in league
