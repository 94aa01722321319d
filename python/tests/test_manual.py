import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = re.findall(r"(?s)```python\n(import .*?)```", (ROOT / "docs" / "python.md").read_text())


@pytest.mark.parametrize(
    ("example", "printed"),
    list(zip(EXAMPLES, [r"Optimal 24\.0 9\.0 0\.0", r"b +\d .* saw +4 +5", r"25\.\d+ .*'height': 12"], strict=True)),
    ids=["solve", "job shop", "optimize"],
)
def test_the_manuals_examples(example: str, printed: str, capsys: pytest.CaptureFixture[str]) -> None:
    exec(example, {})  # noqa: S102
    assert re.search(printed, capsys.readouterr().out)


def test_the_nightly_walk_through(tmp_path: Path) -> None:
    """Runs the page's commands in order. They must print what it shows, up to a list that may depend on a race."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    programs = {"python": sys.executable, "solvercore": os.environ["ESPALIER_SOLVERCORE"]}
    steps = re.findall(r"(?s)```sh\n(.*?)```\n(?:\n    ([^\n]*))?", (ROOT / "docs" / "nightly.md").read_text())
    for commands, shown in steps:
        for command in commands.replace("--budget 1m", "--budget 5s").splitlines():
            program, *arguments = command.split()
            ran = subprocess.run([programs[program], *arguments], capture_output=True, text=True, check=False)
            assert ran.returncode == 0, ran.stderr
            assert re.split(r"(?<=cost )|\[", shown)[0] in ran.stdout
    page = (tmp_path / "nights.html").read_text()
    assert "Solve: deliveries-2027-01-*" in page and "policy changed" in page
