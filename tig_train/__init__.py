"""Training on a bundle, with the benchmark's own prompt, parser and score."""

from typing import TYPE_CHECKING

from tig_data.exports import on_first_use

if TYPE_CHECKING:
    from tig_train.distilling import distill as distill
    from tig_train.experimenting import experiment as experiment
    from tig_train.recipe import load_recipe as load_recipe
    from tig_train.reinforcing import grpo as grpo
    from tig_train.reward import accuracy_reward as accuracy_reward
    from tig_train.supervising import sft as sft

_MODULES = {
    "accuracy_reward": "reward",
    "distill": "distilling",
    "experiment": "experimenting",
    "grpo": "reinforcing",
    "load_recipe": "recipe",
    "sft": "supervising",
}
__all__ = list(_MODULES)

if not TYPE_CHECKING:
    __getattr__ = on_first_use(__name__, _MODULES)
