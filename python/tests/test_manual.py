import re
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
