"""The tests run the real program, which ESPALIER_SOLVERCORE names, and the real libraries. `make test` provides both."""

import os
from pathlib import Path

import pytest

import espalier


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(espalier.__file__).parents[1]), prepend=os.pathsep)
