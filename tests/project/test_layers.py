"""The shape of the code: layers, no circles, and the seams."""

import ast
import re
from graphlib import TopologicalSorter

import pytest

import modelsel as ms
from modelsel.families import kind_named
from tests.support import TESTS

PACKAGE = TESTS.parent / "modelsel"
FILES = {
    ".".join(path.relative_to(TESTS.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}
# A layer may import those after it, and the plain modules at the top of the package.
LAYERS = (
    "cli assignments report evaluation methods results scoring export streaming study structure options resampling "
    "design families tables numerics"
)
# The modules that are loaded by name, and where those lie.
LOADED_BY_NAME = {"catalogue": "the analyses", "report.sections": "below it", "report.responses": "below it"}
ASKS_WHICH_FAMILY = re.compile(
    r"is_quadratic|(family|kind)\.name (==|!=|in|not in) |isinstance\([^,]*, "
    r"(Gaussian|Binomial|Poisson|Negative|GlmFamily)"
)


def imports(path):
    """At the top, inside functions and for the type checker alike."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            whole = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in FILES else node.module for name in whole)


def lines_of(folder):
    for path in (PACKAGE / folder).rglob("*.py"):
        yield from ((path, line) for line in path.read_text(encoding="utf-8").splitlines())


def test_imports_point_down():
    place = {layer: number for number, layer in enumerate(LAYERS.split())}
    assert set(place) == {path.parent.name for path in PACKAGE.glob("*/__init__.py")}
    layer = {name: place.get(f"{name}.".split(".")[1]) for name in FILES}
    edges = [(name, other) for name, path in FILES.items() for other in imports(path) if layer.get(other) is not None]
    assert [edge for edge in edges if layer[edge[0]] is not None and layer[edge[1]] < layer[edge[0]]] == []


def test_no_files_import_one_another_in_a_circle():
    """The package itself only hands out names on first use, so importing it leads nowhere."""
    TopologicalSorter({name: set(imports(path)) for name, path in FILES.items() if name != "modelsel"}).prepare()
    loading = {name.partition(".")[2] for name, path in FILES.items() if "import_module(" in path.read_text("utf-8")}
    assert loading == set(LOADED_BY_NAME)


@pytest.mark.parametrize("library", ["pandas", "pathlib", "matplotlib", "statsmodels"])
def test_numerics_takes_arrays_only(library):
    assert not [name for path in (PACKAGE / "numerics").rglob("*.py") for name in imports(path) if library in name]


def test_few_lines_ask_which_family_it_is():
    asking = [line for path, line in lines_of("") if "families" not in path.parts and ASKS_WHICH_FAMILY.search(line)]
    assert 0 < len([line for line in asking if "ClassVar" not in line]) <= 20


def test_an_unknown_family_is_an_error():
    with pytest.raises(ms.InputError, match="no family 'beta'"):
        kind_named("beta")


def test_steps_are_learnt_again_only_by_rows():
    callers = {path.name for path, line in lines_of("") if ".learnt_from(" in line}
    assert callers == {"rows.py", "splitting.py"}  # the second sets a holdout aside


def test_reports_read_only_what_the_manual_lists():
    manual = (TESTS.parent / "docs" / "python.md").read_text(encoding="utf-8")
    code = "\n".join(line for _, line in lines_of("report") if not line.startswith("from "))
    assert not re.findall(r"(?:result|chosen)\.choice", code)
    read = set(re.findall(r"\b(?:study|result)\.(\w+)", code))
    assert sorted(name for name in read if not re.search(rf"`(study\.)?{name}[`(]", manual)) == []
