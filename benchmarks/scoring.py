"""Time and peak memory of `tigbench`, on one item and on a whole test split. Prints a table of docs/results.md."""

import json
import tempfile
from contextlib import chdir
from pathlib import Path

import click
from timing import TIGDATA, seconds, seconds_and_peak

from tig_data import open_bundle

TIGBENCH = TIGDATA.with_name("tigbench")
SIZES = {"one": "--limit 1", "all": ""}
COMMANDS = {
    "run": "run --model nano --max-tokens 4 --batch-size 32 {limit} -o {size}/nano",
    "baselines": "baselines {limit} -o {size}/baselines",
    "compare": "compare {size}/nano {size}/baselines/lookup",
    "report": "report {size} -o {size}.html",
}


def figures(command):
    return "{:.1f} s, {:.2f} GB".format(*seconds_and_peak([TIGBENCH, *command.split()]))


@click.command()
def main():
    """The model is `nano`, so that the time is the toolkit's and not the model's."""
    test = open_bundle().rows("test").collect()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        seconds([TIGDATA.with_name("tigtrain"), "sft", "--config", "nano", "-o", "nano", "--max_steps", 100])
        print(f"| command | one item | {test.height:,} items |\n| --- | --- | --- |")
        for name, command in COMMANDS.items():
            cells = [figures(command.format(size=size, limit=limit)) for size, limit in SIZES.items()]
            print(f"| `{name}` | {' | '.join(cells)} |", flush=True)
        Path("state.json").write_text(json.dumps(test["state"][0]))
        print(f"| `advise` | {figures('advise state.json --model nano --max-tokens 4')} | |")


if __name__ == "__main__":
    main()
