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
    "cli assignments report evaluation methods results scoring export streaming study decisions structure "
    "options resampling "
    "design families tables numerics"
)
# The modules that are loaded by name, and where those lie.
LOADED_BY_NAME = {"catalogue": "the analyses", "report.sections": "below it", "report.responses": "below it"}
# A family's flags. Any reading of the first kind counts, and any test of the second, which are also printed or sized.
SWITCHES = {"is_quadratic", "is_logistic", "streams", "has_dispersion", "has_residuals", "has_order", "has_origin"}
SWITCHES |= {"link_name", "interval_scale", "eta_shape"}
TRAITS = re.compile(r"(family|distribution|likelihood|kind)\.(levels|outputs|name|title|section|shape|words\.\w+)")
FAMILY_CLASSES = re.compile(r"(?<!\.)\b(Gaussian|Binomial|Poisson|Tweedie|Cox|\w+Family)")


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


@pytest.mark.slow
def test_no_files_import_one_another_in_a_circle():
    """The package itself only hands out names on first use, so importing it leads nowhere."""
    TopologicalSorter({name: set(imports(path)) for name, path in FILES.items() if name != "modelsel"}).prepare()
    loading = {name.partition(".")[2] for name, path in FILES.items() if "import_module(" in path.read_text("utf-8")}
    assert loading == set(LOADED_BY_NAME)


@pytest.mark.parametrize("library", ["pandas", "pathlib", "matplotlib", "statsmodels"])
def test_numerics_takes_arrays_only(library):
    assert not [name for path in (PACKAGE / "numerics").rglob("*.py") for name in imports(path) if library in name]


def deciding(node):
    """The expressions whose value decides a branch here."""
    if isinstance(node, ast.If | ast.IfExp | ast.While):
        return [node.test]
    if isinstance(node, ast.Compare):
        return [node.left, *node.comparators]
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return [node.operand]
    if isinstance(node, ast.Call) and ast.unparse(node.func) == "bool":
        return node.args
    return node.values if isinstance(node, ast.BoolOp) else []


def lines_asking_of_a_family(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Attribute) and node.attr in SWITCHES:
            yield node.lineno
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "isinstance":
            yield from [node.lineno] if FAMILY_CLASSES.search(ast.unparse(node.args[1])) else []
        for part in deciding(node):
            value = part.value if isinstance(part, ast.NamedExpr) else part
            yield from [part.lineno] if re.fullmatch(rf"[\w.]*{TRAITS.pattern}", ast.unparse(value)) else []


@pytest.mark.slow
def test_few_lines_ask_which_family_it_is():
    """A family's own folders are families/, and numerics/, which defines the likelihood's flags for its kernels."""
    outside = [path for path in FILES.values() if not {"families", "numerics"} & set(path.parts)]
    asking = sorted({f"{path.name}:{line}" for path in outside for line in lines_asking_of_a_family(path)})
    assert 0 < len(asking) <= 60, asking


def test_few_lines_ask_whether_rows_are_streamed():
    lines = [line for path, line in lines_of("") if "streaming" not in path.parts]
    assert 0 < len([line for line in lines if re.search(r"\.is_(sample|streamed)\b", line)]) <= 5


def test_an_unknown_family_is_an_error():
    with pytest.raises(ms.InputError, match="no family 'beta'"):
        kind_named("beta")


def test_steps_are_learnt_again_only_by_rows():
    callers = {path.name for path, line in lines_of("") if ".learnt_from(" in line}
    assert callers == {"rows.py", "splitting.py"}  # the second sets a holdout aside


def test_a_page_is_worded_from_the_summary_and_never_reaches_into_a_study():
    reaching = re.compile(r"(?<!modelsel)\.study\b|\bStudy\b|(?:result|chosen)\.choice")
    assert [line for _, line in lines_of("report") if reaching.search(line)] == []
