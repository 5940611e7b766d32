"""Run the command-line tools as a user does, without the cost of a new process."""

from click.testing import CliRunner

import tig_bench.cli
import tig_data.cli
import tig_train.cli


def _tool(main):
    def run(*words, status=0):
        result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


tigdata, tigbench, tigtrain = (_tool(package.cli.main) for package in (tig_data, tig_bench, tig_train))
