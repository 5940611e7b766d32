"""Match data for teaching MOBA strategy: import or simulate it, relabel it, bundle it, check it."""

from typing import TYPE_CHECKING

from tig_data.exports import on_first_use

if TYPE_CHECKING:
    from tig_data.actions import ACTIONS as ACTIONS
    from tig_data.bundle.building import make_bundle as make_bundle
    from tig_data.bundle.reading import open_bundle as open_bundle
    from tig_data.errors import TigError as TigError
    from tig_data.priorities import load_priorities as load_priorities
    from tig_data.relabelling.frames import relabel_file as relabel_file
    from tig_data.relabelling.in_memory import relabel as relabel
    from tig_data.riot.downloading import download_riot as download_riot
    from tig_data.riot.importing import import_riot as import_riot
    from tig_data.schema.state import GameState as GameState
    from tig_data.shards.running import Workers as Workers
    from tig_data.simulator.benchmark import simulate_bundle as simulate_bundle
    from tig_data.simulator.simulating import simulate as simulate
    from tig_data.validation.validating import validate as validate
    from tig_data.view.matches import write_view as write_view

_MODULES = {
    "ACTIONS": "actions",
    "GameState": "schema.state",
    "TigError": "errors",
    "Workers": "shards.running",
    "download_riot": "riot.downloading",
    "import_riot": "riot.importing",
    "load_priorities": "priorities",
    "make_bundle": "bundle.building",
    "open_bundle": "bundle.reading",
    "relabel": "relabelling.in_memory",
    "relabel_file": "relabelling.frames",
    "simulate": "simulator.simulating",
    "simulate_bundle": "simulator.benchmark",
    "validate": "validation.validating",
    "write_view": "view.matches",
}
__all__ = list(_MODULES)

if not TYPE_CHECKING:
    __getattr__ = on_first_use(__name__, _MODULES)
