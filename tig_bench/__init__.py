"""The benchmark: a prompt from a game state, an answer from a completion, and a score from the answer."""

from typing import TYPE_CHECKING

from tig_data.exports import on_first_use

if TYPE_CHECKING:
    from tig_bench.advising import advise as advise
    from tig_bench.answers import parse as parse
    from tig_bench.answers import score as score
    from tig_bench.baselines import run_baselines as run_baselines
    from tig_bench.comparing import compare as compare
    from tig_bench.models import ModelSpec as ModelSpec
    from tig_bench.prompts import Prompter as Prompter
    from tig_bench.report.page import write_report as write_report
    from tig_bench.running import run as run
    from tig_bench.runs import load_run as load_run

_MODULES = {
    "ModelSpec": "models",
    "Prompter": "prompts",
    "advise": "advising",
    "compare": "comparing",
    "load_run": "runs",
    "parse": "answers",
    "run": "running",
    "run_baselines": "baselines",
    "score": "answers",
    "write_report": "report.page",
}
__all__ = list(_MODULES)

if not TYPE_CHECKING:
    __getattr__ = on_first_use(__name__, _MODULES)
