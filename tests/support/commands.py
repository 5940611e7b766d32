"""Run the command-line tools as a user does, without the cost of a new process."""

from click.testing import CliRunner

import tig_bench.cli
import tig_data.cli


def _tool(main):
    def run(*words, status=0):
        result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


tigdata, tigbench = _tool(tig_data.cli.main), _tool(tig_bench.cli.main)
