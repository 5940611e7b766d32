"""The rules, and what a validation found."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tig_data.files.formats import unit_of

EXAMPLES = 3

ERRORS = {
    "unreadable": "A file or line that cannot be read, or holds no rows.",
    "schema": "A value that the JSON Schema refuses, or a required one that is missing.",
    "unseen-enemy": "Level, health or position of an enemy that the team does not see.",
    "outcome-in-state": "The match's outcome, a label or another fact from the future inside the state.",
    "account-details": "A player's account name or id, an e-mail address or an API key.",
    "duplicate-row": "A row that repeats an earlier one.",
    "duplicate-id": "An id that an earlier row has.",
    "conflicting-labels": "One state under two labels.",
    "tower-returns": "A fallen tower that stands again, where the game does not rebuild it.",
    "won-changes": "`won` differs within one player's match.",
    "action-not-in-game": "An action that the game lacks, or that the bundle does not offer.",
    "one-game": "An unknown game, or a second game in one table.",
    "match-in-two-splits": "A match with rows in more than one split.",
    "manifest": "A file whose checksum or row count differs from the manifest, or that only one of the two has.",
    "format-version": "A format newer than this release reads.",
    "priority-table": "An unknown action, a priority that is no number, a repeat, or an action left out.",
}
WARNINGS = {
    "skewed-wins": "Under 40% or over 60% of the rows are from winners.",
    "skewed-labels": "One label has more than half of the rows.",
    "column-name": "A column spelled otherwise than in the schema. This toolkit reads it; others may not.",
}


class Finding(NamedTuple):
    rule: str
    row: int | None  # the line in a text file; the row, from 1, in Parquet
    field: str | None
    message: str
    file: str


@dataclass
class Report:
    kind: str
    rows: int = 0
    findings: list[Finding] = field(default_factory=list)
    warnings: list[Finding] = field(default_factory=list)
    rejected: int = 0  # rows with a finding

    @property
    def valid(self) -> bool:
        return not self.findings

    def as_json(self) -> dict[str, Any]:
        lists = {name: [f._asdict() for f in getattr(self, name)] for name in ("findings", "warnings")}
        return {"valid": self.valid, "kind": self.kind, "rows": self.rows, "rejected": self.rejected, **lists}

    def __str__(self) -> str:
        by_rule = defaultdict(list)
        for finding in (*self.findings, *self.warnings):
            by_rule[finding.rule].append(finding)
        lines = []
        for rule, findings in by_rule.items():
            title = (
                f"{rule} ({len(findings):,}): {ERRORS[rule]}"
                if rule in ERRORS
                else f"warning, {rule}: {WARNINGS[rule]}"
            )
            # Different faults teach more than the same one three times.
            firsts: dict[str, Finding] = {}
            for finding in findings:
                firsts.setdefault((finding.field or "").translate(_NO_DIGITS), finding)
            examples = list(dict.fromkeys([*firsts.values(), *findings[:EXAMPLES]]))[:EXAMPLES]
            lines += [title, *(f"  {_place(finding)}: {finding.message}" for finding in examples)]
            lines += [f"  ... and {len(findings) - EXAMPLES:,} more; --json lists all"] * (len(findings) > EXAMPLES)
        size = f"{self.rows:,} row{'s' * (self.rows != 1)}"
        verdict = (
            f"Valid {self.kind}: {size}."
            if self.valid
            else f"Invalid {self.kind}: {len(self.findings):,} to fix in {size}."
        )
        return "\n".join([*lines, verdict])


_NO_DIGITS = str.maketrans("", "", "0123456789")


def _place(finding: Finding) -> str:
    unit = unit_of(Path(finding.file))
    return ", ".join(filter(None, [finding.file, f"{unit} {finding.row}" if finding.row else None, finding.field]))
