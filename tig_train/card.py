"""A finished run, with its model card and plot."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from matplotlib.figure import Figure

from tig_data.bundle.reading import Bundle
from tig_data.sources import known_sources
from tig_train.monitoring import SHOWN


@dataclass(frozen=True)
class Trained:
    folder: Path
    history: list[dict[str, Any]]  # the trainer's log

    def curve(self, key: str) -> dict[int, float]:
        return {entry["step"]: entry[key] for entry in self.history if entry.get(key) is not None}

    @property
    def steps(self) -> int:
        return int(self.history[-1]["step"])

    @property
    def seconds(self) -> float:
        """Of training, without validation."""
        return float(self.history[-1]["seconds"])

    @property
    def summary(self) -> str:
        accuracies = list(self.curve("validation_acc").values())
        change = f" Validation accuracy went from {accuracies[0]:.1%} to {accuracies[-1]:.1%}." if accuracies else ""
        return f"Trained for {self.steps:,} steps in {self.seconds / 60:.1f} minutes.{change}"

    def __str__(self) -> str:
        return f"{self.summary}\nThe model is in {self.folder}."


def write_card(run: Trained, bundle: Bundle, settings: Mapping[str, Any], method: str) -> None:
    _plot(run)
    sections = [
        "---\nlibrary_name: transformers\ntags: [think-in-games, trl]\n---\n# A model of MOBA macro actions",
        f"{method} {run.summary}",
        "![Training curves](training.png)",
        "## Data and settings",
        *(source.origin for source in known_sources([bundle.manifest.source])),
        "\n".join(f"    {line}" for line in yaml.safe_dump(dict(settings), sort_keys=False).splitlines()),
    ]
    (run.folder / "README.md").write_text("\n\n".join(sections) + "\n", encoding="utf-8")


def _plot(run: Trained) -> None:
    keys = ("reward", "completions/mean_length", "kl") if run.curve("reward") else ("loss",)
    curves = {SHOWN[key]: curve for key in (*keys, "validation_acc") if (curve := run.curve(key))}
    figure = Figure(figsize=(3.4 * len(curves), 2.8), layout="constrained")
    for number, (title, curve) in enumerate(curves.items(), 1):
        figure.add_subplot(1, len(curves), number, title=title, xlabel="step").plot(list(curve), list(curve.values()))
    figure.savefig(run.folder / "training.png", dpi=120)
