"""`tigdata`. Commands import what they need when they run, so that help is quick."""

import atexit
import gc
import json
from collections.abc import Callable
from functools import wraps
from pathlib import Path

import click

import tig_data
from tig_data.commands import Tool
from tig_data.tuning import tune_process

PATH = click.Path(path_type=Path)
SEED = click.IntRange(0, 2**53)
SHARE = click.FloatRange(0, 1)
SCHEMAS = ("game_state", "macro_action", "frame", "priority_table", "bundle_manifest")


def _window(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
    from tig_data.windows import Window

    try:
        return text if text is None else str(Window.parse(text))
    except tig_data.TigError as error:
        raise click.BadParameter(str(error)) from None


def _columns(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if any("=" not in pair for pair in pairs):
        raise click.BadParameter("write OURS=THEIRS, like match_id=game_number")
    return {ours.strip(): theirs.strip() for ours, _, theirs in (pair.partition("=") for pair in pairs)}


def workers(command: Callable[..., None]) -> Callable[..., None]:
    """Three options, which reach the command as one `Workers`."""

    @click.option("--workers", type=click.IntRange(1), help="Shards to work on at a time.  [default: by the cores]")
    @click.option("--scheduler", metavar="ADDRESS", help="Work on a Dask cluster that shares this file system.")
    @click.option("--shards", type=PATH, metavar="DIR", help="Keep finished shards here, for later runs to skip.")
    @wraps(command)
    def with_workers(workers: int | None, scheduler: str | None, shards: Path | None, **settings: object) -> None:
        command(workers=tig_data.Workers(workers, scheduler, shards), **settings)

    return with_workers


inputs = click.argument("paths", nargs=-1, required=True, type=PATH)
output = click.option("-o", "--output", required=True, type=PATH, help="Where to write.")
columns = click.option(
    "--column", "columns", multiple=True, callback=_columns, metavar="OURS=THEIRS", help="Your name for a column."
)


@click.group(cls=Tool)
@click.version_option(package_name="think-in-games")
def main() -> None:
    """Import or simulate MOBA matches, relabel them, and bundle them into datasets."""
    tune_process()
    atexit.register(gc.freeze)  # taking the imported modules apart would add a sixth to a short run


@main.group("import")
def import_() -> None:
    """Turn recorded matches into frames."""


@import_.command("riot")
@inputs
@output
@workers
def import_riot(paths: tuple[Path, ...], output: Path, workers: "tig_data.Workers") -> None:
    """Import League of Legends match-v5 files, folders or globs, plain or gzipped."""
    click.echo(tig_data.import_riot(paths, output, workers))


@main.group()
def download() -> None:
    """Fetch recorded matches."""


@download.command("riot")
@click.option("--region", required=True, help="A server, like kr, euw1 or na1.")
@click.option("--tier", required=True, help="A ladder tier, from iron to challenger.")
@click.option("--matches", required=True, type=click.IntRange(1), help="How many the folder is to hold of this tier.")
@output
@click.option("--base-url", help="Ask this server in place of Riot's, such as a caching proxy.")
def download_riot(region: str, tier: str, matches: int, output: Path, base_url: str | None) -> None:
    """Download ranked League of Legends matches, with the key in RIOT_API_KEY. Run it again to resume."""
    click.echo(tig_data.download_riot(region, tier, matches, output, base_url))


@main.command()
@output
@click.option("--matches", default=10, type=click.IntRange(1, 10**7), help="How many to play.")
@click.option("--seed", default=0, type=SEED, help="Different seeds share no match.")
@click.option("--skill", default=(0.3, 1.0), type=(SHARE, SHARE), metavar="LOW HIGH", help="The players' range.")
@click.option("--state-every", default=1, type=click.IntRange(1, 60), help="Seconds between recorded states.")
@workers
def simulate(
    output: Path, matches: int, seed: int, skill: tuple[float, float], state_every: int, workers: "tig_data.Workers"
) -> None:
    """Simulate Honor of Kings matches between scripted players."""
    rows = tig_data.simulate(output, matches, seed, skill, state_every, workers)
    click.echo(f"Simulated {matches:,} matches, {rows:,} rows.")


@main.command("simulate-bundle")
@output
@click.option("--seed", default=2027, type=SEED, help="The built-in bundle's; another gives a fresh one.")
@click.option("--scale", default=1.0, type=click.FloatRange(0.001, 1000), help="Times the built-in bundle's matches.")
@workers
def simulate_bundle(output: Path, seed: int, scale: float, workers: "tig_data.Workers") -> None:
    """Rebuild the built-in bundle, or make a fresh or larger one like it."""
    click.echo(tig_data.simulate_bundle(output, seed, scale, workers))


@main.command()
@inputs
@output
@click.option(
    "--priorities", metavar="NAME|FILE", help="paper, defense-first, or a YAML or CSV table.  [default: paper]"
)
@click.option("--fill", callback=_window, help="Like 15s, 500ms or 15frames.  [default: the game's]")
@click.option("--overwrite", callback=_window, help="Like --fill.")
@columns
@workers
def relabel(
    paths: tuple[Path, ...],
    output: Path,
    priorities: str | None,
    fill: str | None,
    overwrite: str | None,
    columns: dict[str, str],
    workers: "tig_data.Workers",
) -> None:
    """Label every row of frames, or of a bundle, with the player's next action."""
    click.echo(tig_data.relabel_file(paths, output, priorities, fill, overwrite, columns, workers))


@main.command()
@inputs
@output
@click.option("--seed", default=0, type=SEED, help="For the sampling and the shuffle.")
@click.option("--min-skill", type=SHARE, help="Keep only players of at least this skill.")
@click.option("--max-rows-per-match", type=click.IntRange(1, 10**9), help="Keep at most this many rows of a match.")
@click.option("--horizon", callback=_window, help="The longest window for relabelling it later.  [default: the game's]")
@columns
@workers
def bundle(
    paths: tuple[Path, ...],
    output: Path,
    seed: int,
    min_skill: float | None,
    max_rows_per_match: int | None,
    horizon: str | None,
    columns: dict[str, str],
    workers: "tig_data.Workers",
) -> None:
    """Sample labelled frames into train, validation and test splits."""
    click.echo(
        tig_data.make_bundle(paths, output, seed, min_skill, max_rows_per_match, columns, horizon, workers=workers)
    )


@main.command()
@inputs
@click.option("--json", "as_json", is_flag=True, help="Print every finding, for a program to read.")
@click.option("--sort-into", type=PATH, metavar="DIR", help="Write the rows apart, into DIR/good and DIR/rejected.")
@columns
@workers
def validate(
    paths: tuple[Path, ...], as_json: bool, sort_into: Path | None, columns: dict[str, str], workers: "tig_data.Workers"
) -> None:
    """Check frames, a bundle, a state or a priority table, and say what to fix."""
    report = tig_data.validate(paths, columns, sort_into, workers)
    click.echo(json.dumps(report.as_json()) if as_json else report)
    raise SystemExit(0 if report.valid else 1)


@main.command()
@inputs
@output
@click.option("--matches", default=5, type=click.IntRange(1, 100), help="The size of the sample to show.")
@click.option("--match", "match_ids", multiple=True, metavar="ID", help="Show this match, in place of a sample.")
@columns
def view(
    paths: tuple[Path, ...], output: Path, matches: int, match_ids: tuple[str, ...], columns: dict[str, str]
) -> None:
    """Write one HTML page that shows frames or a bundle: label counts, and matches on the map."""
    tig_data.write_view(paths, output, matches, match_ids, columns)
    click.echo(f"Wrote {output}.")


@main.command()
@click.option("--game", help="Show a game's own names, and only its actions: hok or lol.")
def actions(game: str | None) -> None:
    """List the macro actions."""
    from tig_data.game import load_game

    chosen = load_game(game)
    for action in tig_data.ACTIONS:
        if action.key in chosen.actions:
            names = f"{chosen.action_name(action.key):<27}{chosen.action_name(action.key, chinese=True)}"
            click.echo(f"{action.id:>2}  {action.key:<27}{action.category:<10}{names}")


@main.command()
@click.argument("table", default="paper")
@click.option("--format", "format_", type=click.Choice(["yaml", "csv"], case_sensitive=False), default="yaml")
def priorities(table: str, format_: str) -> None:
    """Print a priority table to start from: paper, defense-first, or your own file in full."""
    from tig_data.priorities import priorities_text

    click.echo(priorities_text(tig_data.load_priorities(table), as_csv=format_ == "csv"), nl=False)


@main.command()
@click.argument("name", required=False, type=click.Choice(SCHEMAS))
@click.option("-o", "--output", type=PATH, help="Write all schemas into this folder.")
def schema(name: str | None, output: Path | None) -> None:
    """Print a JSON Schema, or list them."""
    from tig_data.schema.publish import schema_text, write_schemas

    if output:
        write_schemas(output)
    else:
        click.echo(schema_text(name).rstrip() if name else "\n".join(SCHEMAS))
