"""Tables for papers hold R's figures, and Word and LaTeX take them."""

import subprocess

import pytest

import modelsel as ms
from tests.export.conftest import LEVELS, converted, example, program
from tests.support import table, with_response

pytestmark = pytest.mark.xdist_group("office")


def text_of(pdf):
    found = subprocess.run([program("pdftotext"), "-layout", pdf, "-"], capture_output=True, check=True, text=True)
    return " ".join(found.stdout.split())


@pytest.fixture(scope="module")
def births():
    return ms.compare(table("birthwt"), "low", models=["low ~ lwt", "low ~ lwt + factor(race) + smoke"], folds=3)


def test_models_stand_side_by_side_with_ratios_and_reference_levels(births, tmp_path):
    lines = births.to_coef_table(tmp_path / "t.md").read_text(encoding="utf-8").splitlines()
    # R: exp(cbind(coef(m), confint.default(m))) and AIC(m), for glm(low ~ lwt + factor(race) + smoke, binomial)
    assert "| smoke |  |  | 2.89 (1.38, 6.06) | 0.005 |" in lines
    assert "| factor(race) = black |  |  | Reference |  |" in lines
    assert "| n | 189 |  | 189 |  |" in lines
    assert "| AIC | 232.69 |  | 225.01 |  |" in lines


def test_after_selection_there_are_no_p_values(tmp_path):
    text = ms.stepwise(table("mtcars"), "mpg", folds=3).to_coef_table(tmp_path / "t.md").read_text(encoding="utf-8")
    assert "| wt | −3.92 |" in text  # R: coef(step(lm(mpg ~ ., mtcars)))
    assert "No p-values or intervals are given, since" in text
    with pytest.raises(ms.InputError, match="none of these"):
        example("mean")[0].to_coef_table(tmp_path / "t.txt")


@pytest.mark.slow
def test_word_renders_it(births, tmp_path):
    paths = [result.to_coef_table(tmp_path / f"{k}.docx") for k, result in enumerate([births, example("hostile")[0]])]
    plain, hostile = map(text_of, converted(paths, "pdf", tmp_path))
    assert "smoke 2.89 (1.38, 6.06) 0.005" in plain
    assert LEVELS[1] in hostile


@pytest.mark.parametrize(
    ("name", "words"), [("hostile", "=1+1"), ("calendar", "Reference"), ("multinomial", "p-values")]
)
def test_latex_compiles(tmp_path, name, words):
    example(name)[0].to_coef_table(tmp_path / "table.tex")
    page = r"\documentclass{article}\usepackage{booktabs,graphicx,longtable}\begin{document}\input{table}\end{document}"
    (tmp_path / "paper.tex").write_text(page)
    command = [program("pdflatex"), "-halt-on-error", "-no-shell-escape", "paper.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    assert words in text_of(tmp_path / "paper.pdf")


def test_an_interaction_has_one_row_and_classes_name_their_reference(tmp_path):
    both = ms.compare(table("mtcars"), "mpg", models=["mpg ~ wt * hp", "mpg ~ hp * wt + qsec"], folds=3)
    assert both.to_coef_table(tmp_path / "t.md").read_text(encoding="utf-8").count(" × ") == 1
    classes = ms.fit(with_response("multinomial"), "y").to_coef_table(tmp_path / "t.md").read_text(encoding="utf-8")
    assert "Each class is compared with high." in classes
    assert "| low:kind = a | Reference |  |" in classes
