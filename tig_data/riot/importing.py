"""From files of Riot matches to a frames table."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from tig_data.errors import TigError
from tig_data.files.inputs import PathLike, Paths, find_files
from tig_data.parallel import in_order
from tig_data.recording import Recording, write_recordings
from tig_data.riot.catalogue import Entry, Skip, body, by_match, identify
from tig_data.riot.documents import Match, decode_timeline
from tig_data.riot.played import PlayedMatch
from tig_data.riot.replay import replay


@dataclass
class ImportReport:
    matches: int = 0
    without_match_file: int = 0
    rows: int = 0
    skipped: list[Skip] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [f"Imported {self.matches:,} matches, {self.rows:,} rows."] if self.matches else []
        if self.without_match_file:
            lines.append(f"{self.without_match_file:,} had no match file, so their heroes and roles are unknown.")
        by_reason = defaultdict(list)
        for skip in sorted(self.skipped):
            by_reason[skip.reason].append(f"  {skip.path}" + (f": {skip.detail}" if skip.detail else ""))
        for reason, files in sorted(by_reason.items()):
            lines += [f"Skipped {len(files):,} file{'s' * (len(files) > 1)}: {reason}", *files]
        return "\n".join(lines)


def import_riot(paths: Paths, output: PathLike, workers: int | None = None) -> ImportReport:
    """Write the frames of all usable matches in the files, folders and globs, and say what was skipped."""
    files, report = find_files(paths, [".json", ""]), ImportReport()

    def recordings() -> Iterator[Recording]:
        entries: list[Entry] = []
        for found in in_order(identify, files, "Reading files", chunk=400, workers=workers):
            if isinstance(found, Skip):
                report.skipped.append(found)
            else:
                entries += found
        matches = sorted(by_match(entries), key=lambda match: match[0])
        for recording, has_match_file, skips in in_order(_import_match, matches, "Importing", 10, workers):
            report.skipped += skips
            if recording:
                report.matches += 1
                report.without_match_file += not has_match_file
                yield recording
        if not report.matches:
            raise TigError(f"no match imported. {'' if files else 'No JSON file was found.'}\n{report}".strip())

    report.rows = write_recordings(recordings(), Path(output), files)
    return report


def _import_match(job: tuple[str, list[Entry]]) -> tuple[Recording | None, bool, list[Skip]]:
    """Import the longest readable timeline of a match. Each file that goes unused gets its reason."""
    match_id, entries = job
    unused: dict[Path, Skip] = {}
    match, timeline, used = None, None, set()
    for entry in sorted(entries, key=lambda entry: -(entry.frames or 0)):
        try:
            if entry.frames is None and match is None:
                match = msgspec.json.decode(body(entry), type=Match, strict=False)
            elif entry.frames is not None and timeline is None:
                timeline = decode_timeline(body(entry))
            else:
                continue
            used.add(entry.path)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            unused[entry.path] = Skip(entry.path, "broken file", str(error))

    recording, objection = None, ("no timeline", f"found none for {match_id}")
    if timeline is not None:
        played = PlayedMatch(timeline, match, next((e.started_ms for e in entries if e.started_ms), None))
        objection = played.objection() or ("duplicate", f"another copy of {match_id} was imported")
        if objection[0] == "duplicate":
            recording = replay(match_id, played, next((e.skill for e in entries if e.skill is not None), None))
    for entry in entries:
        if not (recording and entry.path in used):
            unused.setdefault(entry.path, Skip(entry.path, *objection))
    return recording, match is not None, list(unused.values())
