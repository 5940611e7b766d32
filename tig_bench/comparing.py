"""Is the difference between two runs real? A paired test, clustered by match."""

from collections import defaultdict
from dataclasses import dataclass

from tig_bench.runs import Run, Sample, chance, cluster_of, item_of, load_runs, percent
from tig_bench.statistics import Estimate, clustered_mean
from tig_data.errors import TigError
from tig_data.files.inputs import PathLike

Pair = tuple[float, float, str]  # A's mark, B's mark, and the item's cluster


@dataclass(frozen=True)
class Comparison:
    task: str
    metric: str
    a: float
    b: float
    difference: Estimate  # B minus A
    bundle: str | None = None

    def __str__(self) -> str:
        p = self.difference.p_value
        test = "" if p is None else f", p = {chance(p)}".replace("= <", "<")
        size = f"{self.difference.items:,} items" + (
            f" of {self.difference.clusters:,} matches in {self.bundle}" if self.bundle else ""
        )
        return (
            f"{self.task} {self.metric}: A {100 * self.a:.1f}, B {100 * self.b:.1f}, "
            f"B - A = {percent(self.difference, is_share=False)}{test} ({size})"
        )


def compare(a: PathLike, b: PathLike, metric: str | None = None) -> list[Comparison]:
    """Compare saved runs task by task. A suite's subtasks, such as MMLU's, are pooled into one result."""
    pooled: defaultdict[tuple[str, str, str | None], list[Pair]] = defaultdict(list)
    matched = _matched(a, b)
    suites = [first.task.partition("_")[0] for first, _ in matched]
    for (first, second), suite in zip(matched, suites, strict=True):
        name = metric or ("acc" if first.is_ours else _main_metric(first))
        task = first.task if first.task == second.task else f"{first.task} / {second.task}"
        task = suite if suites.count(suite) > 1 and not first.is_ours else task
        pooled[task, name, first.bundle] += _pairs(first, second, name)
    return [
        Comparison(
            task,
            name,
            sum(pair[0] for pair in pairs) / len(pairs),
            sum(pair[1] for pair in pairs) / len(pairs),
            clustered_mean([second - first for first, second, _ in pairs], [pair[2] for pair in pairs]),
            bundle,
        )
        for (task, name, bundle), pairs in pooled.items()
    ]


def _matched(a: PathLike, b: PathLike) -> list[tuple[Run, Run]]:
    firsts, seconds = load_runs(a), load_runs(b)
    if len(firsts) == len(seconds) == 1:
        return [(firsts[0], seconds[0])]
    for path, runs in ((a, firsts), (b, seconds)):
        if len({run.task for run in runs}) < len(runs):
            raise TigError(f"{path}: holds runs of several models; name the folder of one")
    by_task = {run.task: run for run in seconds}
    if odd := {run.task for run in firsts} ^ by_task.keys():
        raise TigError(f"only one of the two has the task {min(odd)}; name one samples file of each")
    return [(run, by_task[run.task]) for run in firsts]


def _main_metric(run: Run) -> str:
    sample = run.samples[0]
    return str(next((name for name in sample.get("metrics", ()) if isinstance(sample.get(name), int | float)), "acc"))


def _pairs(first: Run, second: Run, metric: str) -> list[Pair]:
    ours, theirs = _by_item(first), _by_item(second)
    if ours.keys() != theirs.keys():
        raise TigError(
            f"the runs are on different items: {first.path} has {len(ours):,}, {second.path} has {len(theirs):,}, "
            f"and they share {len(ours.keys() & theirs.keys()):,}. Use the same bundle and --limit"
        )
    pairs = []
    for item, sample in ours.items():
        for what, mine, other in zip(("label", "content"), _identity(sample), _identity(theirs[item]), strict=True):
            if mine != other:
                raise TigError(f"the runs differ in the {what} of item {item}, so their scores cannot be paired")
        values = [sample.get(metric), theirs[item].get(metric)]
        if not (isinstance(values[0], int | float) and isinstance(values[1], int | float)):
            raise TigError(f"{first.path} and {second.path} do not both have a number '{metric}' for item {item}")
        pairs.append((float(values[0]), float(values[1]), cluster_of(sample)))
    return pairs


def _by_item(run: Run) -> dict[str, Sample]:
    """lm-eval logs an item once for each answer filter. The first filter counts."""
    return {item_of(sample): sample for sample in run.samples if sample.get("filter") == run.samples[0].get("filter")}


def _identity(sample: Sample) -> tuple[object, object]:
    doc = sample["doc"]
    return (doc["label"], doc["state"]) if "bundle" in doc else (sample.get("target"), doc)
