"""`tigbench`. Commands import what they need when they run, so that help is quick."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import tig_bench
from tig_data.commands import Tool

PATH = click.Path(path_type=Path)
COUNT = click.IntRange(1)
TASKS = ("tig_macro", "tig_macro_zh", "tig_macro_choice")

bundle = click.option("--bundle", default="builtin", help="A bundle's folder; `builtin` is simulated Honor of Kings.")
limit = click.option("--limit", type=COUNT, help="Score only the first items, which are a fair sample.")
split = click.option("--split", default="test", type=click.Choice(["test", "validation"]))
max_tokens = click.option("--max-tokens", default=1024, type=COUNT, help="The budget for a reply.")


def model_options(command: Callable[..., None]) -> Callable[..., None]:
    """The fields of `ModelSpec`."""
    options = [
        click.option("--model", required=True, help="A hub name, a folder, a LoRA adapter, or a server's name for it."),
        click.option("--base-url", help="An OpenAI-compatible server, like http://localhost:8000/v1."),
        click.option("--backend", default="fast", type=click.Choice(["fast", "hf", "vllm"]), help="For local models."),
        click.option(
            "--dtype", type=click.Choice(["float32", "bfloat16", "float16"]), help="[default: float32 on a CPU]"
        ),
        click.option("--batch-size", type=COUNT, help="Prompts at a time.  [default: by hardware]"),
        click.option("--chat-template/--no-chat-template", default=None, help="[default: if the model has one]"),
        click.option("--thinking/--no-thinking", default=None, help="For chat templates with this switch."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.group(cls=Tool)
@click.version_option(package_name="think-in-games")
def main() -> None:
    """Score language models on MOBA macro actions, and tell real differences from noise."""


@main.command()
@model_options
@click.option("--task", default=TASKS[0], type=click.Choice(TASKS))
@bundle
@limit
@split
@click.option("--num-fewshot", default=0, type=click.IntRange(0), help="Examples from the train split.")
@max_tokens
@click.option("-o", "--output", type=PATH, help="The run's folder.  [default: under runs/]")
def run(
    task: str,
    bundle: str,
    limit: int | None,
    split: str,
    num_fewshot: int,
    max_tokens: int,
    output: Path | None,
    **model: Any,
) -> None:
    """Score a model. The same command resumes a run that was stopped."""
    click.echo(tig_bench.run(tig_bench.ModelSpec(**model), task, bundle, output, limit, num_fewshot, max_tokens, split))


@main.command()
@bundle
@limit
@split
@click.option("-o", "--output", type=PATH, help="Save each as a run in this folder, for compare and report.")
def baselines(bundle: str, limit: int | None, split: str, output: Path | None) -> None:
    """Score four models without language: random, most common, a lookup, and gradient boosting."""
    from tig_bench.report.table import markdown

    click.echo(markdown(tig_bench.run_baselines(bundle, output, limit, split)))


@main.command()
@click.argument("a", type=PATH)
@click.argument("b", type=PATH)
@click.option("--metric", help="Like acc_any or acc_norm.  [default: the task's main one]")
def compare(a: Path, b: Path, metric: str | None) -> None:
    """The paired difference of two saved runs, with its 95% interval and p-value."""
    click.echo("\n".join([f"A: {a}", f"B: {b}", *map(str, tig_bench.compare(a, b, metric))]))


@main.command()
@click.argument("runs", nargs=-1, required=True, type=PATH)
@click.option("-o", "--output", default="report.html", type=PATH, help="The page to write.")
@click.option("--bundle", help="Fit the baselines on this bundle, if the runs have none.  [default: builtin]")
def report(runs: tuple[Path, ...], output: Path, bundle: str | None) -> None:
    """Write one HTML page about saved runs, and print their table as Markdown."""
    click.echo(tig_bench.write_report(runs, output, bundle))
    click.echo(f"Wrote {output}.", err=True)


@main.command()
@click.argument("state", type=PATH)
@model_options
@click.option("--language", default="en", type=click.Choice(["en", "zh"]))
@click.option("--game", help="hok or lol.  [default: by the state's positions]")
@click.option("--bundle", help="Offer this bundle's candidates, as for a model that was trained on it.")
@max_tokens
def advise(state: Path, language: Any, game: str | None, bundle: str | None, max_tokens: int, **model: Any) -> None:
    """Recommend an action for the game state in a JSON file, with the reasoning."""
    advice = tig_bench.advise(state, tig_bench.ModelSpec(**model), language, game, bundle, max_tokens)
    click.echo(advice)
    if not advice.answer.actions:
        raise click.ClickException(f"the model gave no valid answer: {advice.answer.problem}")
