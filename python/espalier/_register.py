"""Makes SolverFactory("espalier") work whether Pyomo is imported before this package, after it or never."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

_PYOMO = "pyomo.environ"


def with_pyomo() -> None:
    if _PYOMO in sys.modules:
        import_module("._libraries.pyomo", __package__)
    else:
        sys.meta_path.insert(0, _PyomoWatcher())


class _PyomoWatcher:
    """A finder that finds nothing of its own. It registers the solver once Pyomo has loaded."""

    searching = False

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != _PYOMO or self.searching:
            return None
        self.searching = True
        try:
            spec = find_spec(name)
        finally:
            self.searching = False
        if spec is None or spec.loader is None:
            return None
        load = spec.loader.exec_module

        def load_and_register(module: ModuleType) -> None:
            load(module)
            import_module("._libraries.pyomo", __package__)

        spec.loader.exec_module = load_and_register  # type: ignore[method-assign]
        return spec
