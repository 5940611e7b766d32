import subprocess
import sys

import pytest


@pytest.mark.parametrize("package", ["tig_data", "tig_bench", "tig_train"])
def test_help_imports_no_library_but_click(package):
    script = f"""
import sys
before = set(sys.modules)
from {package}.cli import main
for words in [[], *([name] for name in main.commands)]:
    main([*words, "--help"], standalone_mode=False)
print(*{{name.partition(".")[0] for name in set(sys.modules) - before}} - sys.stdlib_module_names)
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert {name for name in printed.splitlines()[-1].split() if not name.startswith("tig_")} == {"click"}
