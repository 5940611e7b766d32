"""Run every rule on files of frames."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path

from tig_data.files.formats import PARQUET, unit_of
from tig_data.files.inputs import suffix_of
from tig_data.files.lines import lines_before
from tig_data.files.parquet import read_parquet
from tig_data.files.read import check_mapped
from tig_data.files.spans import Span, jobs_of, text_spans
from tig_data.files.table import missing_columns, title_of
from tig_data.schema.columns import frame_columns
from tig_data.schema.documents import BundleManifest
from tig_data.schema.faults import Checker
from tig_data.shards.pieces import SHARD_ROWS, height, load
from tig_data.shards.regrouping import regroup
from tig_data.shards.running import Run, Workers, start_run
from tig_data.spelling import fold
from tig_data.validation.consistency import Compared, compare_ids, compare_matches, compare_states, main_game, skews
from tig_data.validation.leaks import Hit
from tig_data.validation.report import Finding, Report
from tig_data.validation.rows import BLOCK_ROWS, SPAN_NUMBERS, Block, Options, check_spans

Rejected = dict[Path, set[int] | None]  # each file's lines or rows; None for all


def check_files(
    files: list[Path], columns: Mapping[str, str], workers: Workers | int | None, manifest: BundleManifest | None = None
) -> tuple[Report, Rejected]:
    spans, any_json_states = _plan(files, columns)
    splits = {file.path.rpartition("/")[2]: file.split for file in manifest.files} if manifest else None
    with start_run(workers) as run:
        paths = run.reachable([span.path for span in spans])
        jobs = jobs_of(span._replace(path=path) for span, path in zip(spans, paths, strict=True))
        numbered = list(zip(accumulate(map(len, jobs), initial=0), jobs, strict=False))
        options = Options(columns, splits, any_json_states)
        results = run.map("Checking", check_spans, numbered, options, kind="python" if any_json_states else "polars")
        blocks, broken = [b for own, _ in results for b in own], [hit for _, own in results for hit in own]
        names = {ours: theirs for block in reversed(blocks) for ours, theirs in block.names.items()}
        present = list(dict.fromkeys(name for block in blocks for name in block.present))
        if blocks:
            check_mapped(files, columns, names, present)
        missing = [name for block in blocks[:1] for name in block.missing if name not in names]
        hits = [*broken, *(hit for block in blocks for hit in block.hits), *_gaps(blocks, missing)]
        for name in missing:
            hits.append(
                Hit(load([blocks[0].rows])["index"][0], "schema", name, missing_columns([name], names, present))
            )
        compared = _compare(run, blocks, manifest, hits)

    report = Report("bundle" if manifest else "frames", height(block.rows for block in blocks) + len(broken))
    report.findings = _findings(hits, spans)
    report.rejected = report.rows if missing else len({hit.row for hit in hits})
    if not report.rows:
        report.findings = [Finding("unreadable", None, None, "it holds no rows", title_of(files))]
    respelled = [o for o, theirs in names.items() if theirs != o and fold(theirs) == fold(o) and o not in columns]
    warnings = [*skews(compared), *(("column-name", names[ours], f"read as {ours}") for ours in respelled)]
    report.warnings = [Finding(rule, None, field, message, title_of(files)) for rule, field, message in warnings]
    numbers: dict[str, set[int]] = {str(path): set() for path in files}
    for finding in report.findings if hits else ():
        numbers[finding.file].add(finding.row or 0)
    return report, {path: None if missing else numbers[str(path)] for path in files}


def _plan(files: Sequence[Path], columns: Mapping[str, str]) -> tuple[list[Span], bool]:
    """The spans, and whether any of them may have states as JSON text."""
    spans, any_json = [], False
    for path in files:
        if suffix_of(path) not in PARQUET:
            spans += text_spans(path)
            any_json = True
            continue
        table = read_parquet(path, columns)
        size = BLOCK_ROWS if "state" in table.names else SHARD_ROWS
        starts = range(0, table.height, size)
        spans += [Span(path, min((table.height - start) / size, 1), start, start + size) for start in starts]
        any_json |= table.names.get("state") in table.json_columns
    return spans, any_json


def _gaps(blocks: Sequence[Block], missing_everywhere: Sequence[str]) -> Iterator[Hit]:
    """A required column that only some blocks lack is a fault of each of their rows."""
    for block in blocks:
        for name in (name for name in block.missing if name not in missing_everywhere):
            message = next((f.message for f in Checker(frame_columns()[name]).faults(None)), "missing or null")
            yield from (Hit(index, "schema", name, message) for index in load([block.rows])["index"])


def _compare(run: Run, blocks: Sequence[Block], manifest: BundleManifest | None, hits: list[Hit]) -> list[Compared]:
    """Rows are compared within matches, then by id and by state. What is found is added to the hits."""
    games = {manifest.game: 1} if manifest else sum((Counter(block.games) for block in blocks), Counter[str]())
    shards = regroup(run, (block.rows for block in blocks), SHARD_ROWS)
    compared = run.map("Comparing", compare_matches, shards, main_game(games), manifest and manifest.candidates)
    found = [
        *(shard.hits for shard in compared),
        *run.map("Comparing ids", compare_ids, regroup(run, (shard.by_id for shard in compared), SHARD_ROWS)),
        *run.map("Comparing states", compare_states, regroup(run, (shard.by_state for shard in compared), SHARD_ROWS)),
    ]
    hits += [hit for own in found for hit in own]
    return compared


def _findings(hits: Sequence[Hit], spans: Sequence[Span]) -> list[Finding]:
    is_one_file = len({span.path for span in spans}) == 1

    @cache
    def start_of(number: int) -> tuple[Path, int]:
        path, _, start, _ = spans[number]
        return path, 0 if suffix_of(path) in PARQUET else lines_before(path, start)

    def locate(index: int) -> tuple[Path, int]:
        path, before = start_of(index // SPAN_NUMBERS)
        return path, before + index % SPAN_NUMBERS

    findings = []
    for row, rule, field, message, other in sorted(hits, key=lambda hit: hit.row):
        if other is not None:
            path, number = locate(other)
            message += f" {unit_of(path)} {number}" + ("" if is_one_file else f" of {path.name}")
        path, number = locate(row)
        findings.append(Finding(rule, number, field or None, message, str(path)))
    return findings
