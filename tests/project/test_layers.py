import ast

import pytest

from tests.support import TESTS

PACKAGE = TESTS.parent / "modelsel"
# A layer may import those after it, and the plain modules at the top of the package.
LAYERS = [
    "cli",
    "assignments",
    "report",
    "evaluation",
    "methods",
    "study",
    "resampling",
    "design",
    "tables",
    "numerics",
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_down():
    upward = [
        (path.name, name)
        for place, layer in enumerate(LAYERS)
        for path in (PACKAGE / layer).rglob("*.py")
        for name in imports(path)
        if name.startswith(tuple(f"modelsel.{above}" for above in LAYERS[:place]))
    ]
    assert upward == [("fitted.py", "modelsel.scoring.assessment.Assessment")]  # a type, for the checker alone


@pytest.mark.parametrize("library", ["pandas", "pathlib", "matplotlib", "statsmodels"])
def test_numerics_takes_arrays_only(library):
    assert not [
        name for path in (PACKAGE / "numerics").rglob("*.py") for name in imports(path) if name.startswith(library)
    ]
