"""From files of Riot matches to a frames table."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from tig_data.errors import TigError
from tig_data.files.inputs import PathLike, Paths, find_files
from tig_data.recording import Recording, save_recordings, write_frames
from tig_data.riot.catalogue import Entry, Skip, body, by_match, identify
from tig_data.riot.documents import Match, decode_timeline
from tig_data.riot.played import PlayedMatch
from tig_data.riot.replay import replay
from tig_data.shards.output import check_rows_output
from tig_data.shards.pieces import Piece, Shelf
from tig_data.shards.running import Workers, start_run

FILES_PER_SHARD = 400
MATCHES_PER_SHARD = 40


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


def import_riot(paths: Paths, output: PathLike, workers: Workers | int | None = None) -> ImportReport:
    """Write the frames of all usable matches in the files, folders and globs, and say what was skipped."""
    files, report = find_files(paths, [".json", ""]), ImportReport()
    check_rows_output(output := Path(output), files)
    with start_run(workers, output) as run:
        entries: list[Entry] = []
        jobs = _batches(run.reachable(files), FILES_PER_SHARD)
        for found, skips in run.map("Reading files", _identify_shard, jobs, kind="python"):
            entries += found
            report.skipped += skips
        matches, pieces = sorted(by_match(entries), key=lambda match: match[0]), []
        for frames, own in run.map("Importing", _import_shard, _batches(matches, MATCHES_PER_SHARD), kind="python"):
            pieces += frames
            report.matches += own.matches
            report.without_match_file += own.without_match_file
            report.skipped += own.skipped
        if not report.matches:
            raise TigError(f"no match imported. {'' if files else 'No JSON file was found.'}\n{report}".strip())
        report.rows = write_frames(run, pieces, output)
    return report


def _batches(items: list[Any], size: int) -> list[list[Any]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _identify_shard(_: Shelf, files: list[Path]) -> tuple[list[Entry], list[Skip]]:
    for path in files:
        path.stat()  # a file that this worker cannot see is not a broken one, to be skipped
    found = [identify(path) for path in files]
    entries = [entry for each in found if isinstance(each, list) for entry in each]
    return entries, [each for each in found if isinstance(each, Skip)]


def _import_shard(shelf: Shelf, matches: list[tuple[str, list[Entry]]]) -> tuple[list[Piece], ImportReport]:
    recordings, report = [], ImportReport()
    for recording, has_match_file, skips in map(_import_match, matches):
        report.skipped += skips
        if recording:
            recordings.append(recording)
            report.matches += 1
            report.without_match_file += not has_match_file
    return save_recordings(shelf, recordings), report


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
