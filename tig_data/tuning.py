"""Settings for processes that are ours alone: the command's and its workers'."""

import gc


def tune_process() -> None:
    gc.set_threshold(100_000)  # rows make many objects and no cycles, so Python's default looks for cycles in vain
    # Once glibc has seen so large a block freed, it reuses NumPy's smaller ones and stops asking the system for each.
    bytes(30 * 2**20)
