import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tig_data import ACTIONS, load_priorities
from tig_data.sources import SOURCES
from tig_data.validation.report import ERRORS, WARNINGS

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text("utf-8") for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
# Blocks marked `console` need a key, a large model or a long time, and are not run.
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if EXAMPLE.search(text)])
def test_the_examples_run_in_order(page):
    environment = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    for language, code in EXAMPLE.findall(PAGES[page]):
        command = ["bash", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        result = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, code + result.stderr


def test_the_example_priority_table():
    Path("table.yaml").write_text(re.search(r"```yaml\n(.*?)```", PAGES["relabelling.md"], re.DOTALL)[1])
    assert load_priorities("table.yaml")["defend_crystal"] == 95


def test_every_rule_is_listed():
    assert dict(re.findall(r"^\| `(.*?)` \| (.*) \|$", PAGES["validation.md"], re.MULTILINE)) == ERRORS | WARNINGS


def test_the_table_of_evidence_is_the_sources():
    listed = dict(re.findall(r"^\| `(\w+)` \| (\w+) \|", PAGES["riot.md"], re.MULTILINE))
    for action in ACTIONS[1:]:
        assert listed.get(action.key, listed[action.category]) == SOURCES["riot"].evidence_for(action.key)
