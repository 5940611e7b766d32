"""A run's output folder, which the same run may come back to and no other may write into."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tig_data.errors import TigError
from tig_data.files.outputs import new_file

SETTINGS = "tigtrain.json"


def claim(folder: Path, settings: Mapping[str, Any]) -> None:
    """Note the settings in the folder. If it holds work already, that must have been done under the same."""
    wanted, noted = json.loads(json.dumps(settings, default=str)), folder / SETTINGS
    work = [entry.name for entry in folder.glob("[!.]*") if entry != noted and entry.stat().st_size]
    if work and not noted.exists():
        raise TigError(f"{folder}: the folder holds {work[0]}, so it is not that of a run; choose another")
    if not work:
        with new_file(noted) as path:
            path.write_text(json.dumps(wanted, indent=2) + "\n", encoding="utf-8")
        return
    # Nothing is written again, because the benchmark takes a model whose files changed for a new one.
    earlier = json.loads(noted.read_bytes())
    if name := next((name for name in earlier | wanted if earlier.get(name) != wanted.get(name)), None):
        raise TigError(
            f"{folder}: holds a run whose {name} was {earlier.get(name)}, and now it is {wanted.get(name)}; "
            "choose another folder, or delete this one"
        )


def last_checkpoint(folder: Path) -> str | None:
    """The trainer's state is written last, so a checkpoint without a whole one was cut short by a kill."""
    whole = [path.parent for path in folder.glob("checkpoint-*/trainer_state.json") if path.read_bytes()[-2:] == b"}\n"]
    return str(max(whole, key=lambda path: int(path.name.partition("-")[2]))) if whole else None
