"""`tigtrain`. Commands import what they need when they run, so that help is quick."""

import os
from collections.abc import Sequence
from typing import Any

import click

import tig_train
from tig_bench.cli import COUNT, PATH, bundle, limit, split
from tig_data.commands import Tool
from tig_data.errors import require_extra

RECIPES = "nano, smollm2, qwen2.5-7b, qwen2.5-14b, qwen2.5-32b, qwen3-14b, or a YAML file."
WITH_OPTIONS = {"ignore_unknown_options": True}

config = click.option("--config", required=True, metavar="RECIPE|FILE", help=RECIPES)
output = click.option("-o", "--output", type=PATH, help="The model's folder.  [default: under runs/]")
traces = click.option("--traces", type=PATH, help="What `distill` wrote.  [default: train on labels alone]")
options = click.argument("words", nargs=-1, metavar="[--OPTION VALUE]...")


@click.group(cls=Tool)
@click.version_option(package_name="think-in-games")
@click.pass_context
def main(context: click.Context) -> None:
    """Train language models on a bundle: distil a teacher's reasoning, then SFT, then GRPO."""
    if context.invoked_subcommand != "distill":
        require_extra("train", "torch", "trl", "peft", "matplotlib")


@main.command()
@click.option("--teacher", required=True, help="The server's name for the model.")
@click.option("--base-url", required=True, help="An OpenAI-compatible server. Its key is read from OPENAI_API_KEY.")
@click.option("--config", metavar="RECIPE|FILE", help="Ask in this recipe's language.  [default: English]")
@bundle
@click.option("-o", "--output", default="runs/traces", type=PATH, help="The folder for replies and traces.")
@click.option("--traces", default=1000, type=COUNT, help="How many to keep. Each label gets its share.")
@click.option("--max-requests", default=5000, type=COUNT, help="The most rows to ask about, earlier runs included.")
@click.option("--concurrent", default=8, type=click.IntRange(1, 1000))
@click.option("--max-tokens", default=4096, type=COUNT, help="The budget for a reply.")
@click.option("--temperature", default=0.6, type=click.FloatRange(0))
@click.option("--keep-wrong", is_flag=True, help="Also keep traces whose answer is not the label.")
def distill(**settings: Any) -> None:
    """Collect a teacher's reasoning for train rows. The same command resumes."""
    harvest = tig_train.distill(**settings)
    click.echo(harvest)
    if not harvest.traces:
        raise click.ClickException("no reply gave a trace")


@main.command(context_settings=WITH_OPTIONS)
@config
@bundle
@output
@traces
@options
def sft(words: tuple[str, ...], **settings: Any) -> None:
    """Fine-tune on traces or labels. Further options are the recipe's, like --model, and TRL's, like --max_steps."""
    _echo_once(tig_train.sft(**settings, **_options(words)))


@main.command(context_settings=WITH_OPTIONS)
@config
@bundle
@output
@options
def grpo(words: tuple[str, ...], **settings: Any) -> None:
    """Reinforce right answers. Further options are the recipe's, like --model, and TRL's, like --beta."""
    _echo_once(tig_train.grpo(**settings, **_options(words)))


@main.command()
@config
@bundle
@click.option("-o", "--output", required=True, type=PATH, help="The folder for all models and scores.")
@click.option("--seed", "seeds", default=[0], multiple=True, type=click.IntRange(0, 999), help="Repeat it for several.")
@traces
@split
@limit
def experiment(**settings: Any) -> None:
    """The paper's table: base, SFT, GRPO and SFT + GRPO, with SFT continued as a control."""
    click.echo(tig_train.experiment(**settings))


def _options(words: Sequence[str]) -> dict[str, Any]:
    """From `--name value`, `--name=value` and a bare `--name`, which means true. Values are read as YAML."""
    from tig_train.recipe import parse_yaml

    given: dict[str, Any] = {}
    name = None
    for word in words:
        if word.startswith("--"):
            name, has_value, word = word[2:].partition("=")
            given[name := name.replace("-", "_")] = True
            if not has_value:
                continue
        if name is None:
            raise click.UsageError(f"'{word}' follows no option")
        is_text = name in ("model", "output_dir") or name.endswith("_strategy")  # in YAML, `no` is false
        given[name], name = word if is_text else parse_yaml(word.encode(), f"--{name}"), None
    return given


def _echo_once(result: object) -> None:
    if os.environ.get("RANK", "0") == "0":
        click.echo(result)


if __name__ == "__main__":  # for `accelerate launch -m tig_train.cli`
    main()
