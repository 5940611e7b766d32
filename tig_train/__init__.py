"""Training on a bundle, with the benchmark's own parser and score."""

from tig_train.reward import accuracy_reward

__all__ = ["accuracy_reward"]
