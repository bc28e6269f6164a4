from collections import Counter
from pathlib import Path

import openpyxl
import pytest

from tests.support import TESTS

DATA = TESTS.parent / "data"

pytestmark = pytest.mark.slow


def statuses(outcome):
    return Counter((check["assignment"], check["status"]) for check in outcome.json["checks"])


def test_every_figure_matches_and_three_reports_are_written(cli):
    outcome = cli("reproduce", "--json", "-o", "out")
    assert outcome.status == 0
    assert statuses(outcome) == {
        ("polynomial", "match"): 28,
        ("polynomial", "needs-data"): 29,
        ("longley", "match"): 12,
        ("tecator", "match"): 33,
    }
    pages = {path.stem: path.read_text(encoding="utf-8") for path in Path("out").iterdir()}
    assert set(pages) == {"polynomial", "longley", "tecator"}
    assert all("The right answer" in page for page in pages.values())
    assert "Infratec" in pages["tecator"]
    assert pages["tecator"].rindex("Which model predicts best") > pages["tecator"].rindex("The exact LASSO path")
    assert ">–<" not in pages["polynomial"].partition("The answers, side by side")[2].partition("</table>")[0]


@pytest.mark.parametrize("prefix", ["", "hw1"])
def test_the_course_files_complete_the_polynomial_exercise(cli, public, prefix):
    for file in (public / "polynomial-course").iterdir():
        Path(prefix + file.name).write_bytes(file.read_bytes())
    assert statuses(cli("reproduce", "polynomial", "--data", ".", "--json")) == {("polynomial", "match"): 57}


@pytest.mark.parametrize(("name", "file"), [("longley", "longley.csv"), ("polynomial", "polynomial-train.csv")])
def test_a_changed_cell_differs(cli, name, file):
    header, first, *rest = (DATA / file).read_text().splitlines()
    value, _, others = first.partition(",")
    Path(file).write_text("\n".join([header, f"{float(value) + 0.1},{others}", *rest]))
    outcome = cli("reproduce", name, "--data", ".")
    assert outcome.status == 1
    assert "differs: " in outcome.out


def test_a_changed_tecator_cell_differs(cli):
    workbook = openpyxl.load_workbook(DATA / "tecator.xlsx")
    workbook.active["M20"].value += 0.001
    workbook.save("tecator.xlsx")
    outcome = cli("reproduce", "tecator", "--data", ".", "--json")
    assert outcome.status == 1
    assert statuses(outcome)["tecator", "differs"]


def test_a_folder_without_the_files_is_refused(cli):
    assert "holds none" in cli("reproduce", "--data", ".").err
    Path("xtr.dat").write_text("1\n2\n")
    assert "lacks ytr.dat" in cli("reproduce", "polynomial", "--data", ".").err
