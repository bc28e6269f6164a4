"""What an editor and a type checker see of the API."""

import ast
import inspect
import re
import subprocess
import sys

import jedi
import pytest

import modelsel as ms
from modelsel.catalogue import CATALOGUE
from modelsel.methods import signatures
from tests.support import TESTS

ROOT = TESTS.parent
MANUAL = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")


def functions_of(source):
    return [ast.dump(node) for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]


def test_the_stub_is_current():
    assert functions_of(signatures.STUB.read_text(encoding="utf-8")) == functions_of(signatures.stub())
    assert {entry.function for entry in CATALOGUE} <= set(ms.__all__)


def script(code):
    return jedi.Script(f"import modelsel as ms\n{code}", project=jedi.Project(ROOT, environment_path=sys.prefix))


@pytest.mark.slow
def test_an_editor_completes_functions_keywords_and_members():
    assert [each.name for each in script("ms.las").complete()] == ["lasso"]
    [signature] = script("ms.lasso(").get_signatures()
    assert re.search(r"pick: Literal\[.min., .1se.\]", signature.to_string())
    assert {"lambda_min", "predict", "summary"} <= {each.name for each in script("ms.lasso(1, 'y').").complete()}


@pytest.mark.slow
def test_a_type_checker_refuses_a_wrong_choice_and_a_wrong_member():
    program = (
        "import modelsel as ms\nms.lasso(1, 'y', pick='1se').lambda_min\nms.lasso(1, 'y', pick='least').lambda_most"
    )
    command = [sys.executable, "-m", "mypy", "--config-file=", "--follow-imports=silent", "-c", program]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False).stdout
    assert re.findall(r"^<string>:(\d): error: .*\[(.*)\]", printed, re.MULTILINE) == [
        ("3", "attr-defined"),
        ("3", "arg-type"),
    ]


@pytest.mark.parametrize("name", ms.__all__)
def test_a_public_name_has_a_docstring_with_its_parameters(name):
    thing = getattr(ms, name)
    assert inspect.getdoc(thing)
    if inspect.isfunction(thing):
        described = inspect.getdoc(thing).partition("Parameters\n----------\n")[2]
        assert [each for each in inspect.signature(thing).parameters if not re.search(rf"\b{each}\b", described)] == []


@pytest.mark.parametrize("entry", CATALOGUE[1:], ids=lambda entry: entry.function)
def test_a_results_documented_members_have_docstrings(entry):
    kind = signatures.returned(entry)
    shared = MANUAL.partition("| Member | Is |")[2].partition("\n\n")[0]
    own = re.search(rf"^\|[^|]*`ms\.{entry.function}`[^|]*\|[^|]*\|(.*)", MANUAL, re.MULTILINE)[1].partition(";")[0]
    first_cells = " ".join(re.findall(r"^\|([^|]*)", shared, re.MULTILINE))
    names = re.findall(r"`(\w+)", first_cells + own)
    assert [name for name in names if f"{name} :" not in kind.__doc__ and not inspect.getdoc(getattr(kind, name))] == []


def test_objects_have_a_short_repr():
    comparison = ms.compare("longley", "Employed", methods="ridge", folds=3)
    members = (comparison.model, comparison.assessment, comparison.diagnostics, comparison.summary.data)
    assert (
        max(len(repr(each)) for each in (*members, comparison.summary, comparison, ms.Report().add(comparison))) < 250
    )
    assert isinstance(comparison, ms.Result)
