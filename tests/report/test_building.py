"""Putting reports together: items, own text, templates, plots, and leaving everything else alone."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

import modelsel as ms
from modelsel import progress
from modelsel.report import BLUE, Chart, Note, Paragraph, Section, Table, section_of
from modelsel.report.axes import Panel, apart, curves, told_apart
from modelsel.report.cells import MOST_ROWS, cells_of


def python(code, **environment):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, env=os.environ | environment, check=True)
    return done.stdout


def shown(values, **options):
    return [row[0][0] for row in cells_of(Table(pd.DataFrame({"a": values}), "", **options)).rows]


@pytest.mark.slow
def test_importing_the_layer_loads_no_drawing_or_fitting_library():
    code = "import sys; from modelsel.report import csv_safe; print('pandas' in sys.modules); "
    code += "from modelsel.report import *; print({'matplotlib', 'statsmodels'} & set(sys.modules))"
    assert python(code).split() == [b"False", b"set()"]


def test_the_layer_reads_only_what_a_users_script_could_and_never_fits():
    sources = [path.read_text(encoding="utf-8") for path in Path(ms.__file__).parent.glob("report/**/*.py")]
    read = [node for source in sources for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Attribute)]
    names = {node.attr for node in read if getattr(node.value, "id", "") != "self"}
    assert "coefficients" in names
    assert not {name for name in names if re.fullmatch(r"_[a-z].*|memory|choose|run|fit", name)}


@pytest.mark.slow
def test_another_process_writes_the_same_bytes_without_pyplot_or_statsmodels(longley_steps):
    code = "import sys, modelsel as ms; result = ms.stepwise(ms.load_dataset('longley'), 'Employed'); result.plot(); "
    code += "sys.stdout.buffer.write(result.to_html().encode()); "
    code += "assert not {'matplotlib.pyplot', 'statsmodels', 'scipy.stats'} & set(sys.modules)"
    assert python(code, PYTHONHASHSEED="7") == longley_steps.to_html().encode()


def test_matplotlibs_settings_neither_change_nor_matter(longley_steps):
    plain = longley_steps.to_html()
    with mpl.rc_context({"lines.linewidth": 9, "font.size": 30, "axes.xmargin": 0.4, "text.usetex": True}):
        before = dict.copy(mpl.rcParams)
        assert longley_steps.to_html() == plain
        longley_steps.plot()
        assert dict.copy(mpl.rcParams) == before


def test_every_result_plots_on_new_axes_or_on_given_ones(tecator_analysis, longley_steps):
    degree = ms.degree_sweep(ms.load_dataset("longley"), "Employed", predictors="GNP")
    for result in (*tecator_analysis, tecator_analysis[0].result("ols"), degree):
        ax = Figure().subplots()
        assert result.plot(ax) is ax
        assert ax.lines
        assert ax.get_xlabel() == result.plot().get_xlabel() != ""
    assert longley_steps.plot().lines[0].get_ydata() == pytest.approx(longley_steps.table["step_aic"])
    assert longley_steps.plot().figure._repr_png_().startswith(b"\x89PNG")


def test_the_lambda_plot_has_each_fold_the_mean_and_both_lambdas(tecator_analysis):
    lasso = tecator_analysis[0].result("lasso")
    ax = lasso.plot()
    lines = {line.get_label(): line for line in ax.lines}
    assert len(ax.collections[0].get_segments()) == 10
    assert lines["Tuning (CV)"].get_ydata().min() == pytest.approx(lasso.tuning_rmse)
    assert lines["λ min, chosen"].get_xdata()[0] == lasso.lambda_min
    assert lines["λ 1se"].get_xdata()[0] == lasso.lambda_1se


def test_a_plot_of_awkward_names_can_be_saved(hostile_table, tmp_path):
    data = hostile_table.iloc[:, [1, 0]].set_axis(["$x_{$", "$y^{$"], axis="columns")
    for result in (ms.degree_sweep(data, "$y^{$"), ms.stability(data, "$y^{$", method="stepwise", resamples=2)):
        ax = result.plot(Figure().subplots())
        ax.figure.savefig(tmp_path / "plot.png")
        assert "$x_{$" in [ax.get_xlabel(), *(label.get_text() for label in ax.get_yticklabels())]


@pytest.mark.slow
def test_results_of_one_table_share_a_data_section_and_others_get_their_own(longley_steps, mtcars, page_of):
    ridge = ms.ridge(ms.load_dataset("longley"), "Employed", folds=4)
    headings = page_of(longley_steps, ridge, ms.stepwise(mtcars, "mpg")).headings
    assert [title for title in headings if title.startswith("The data")] == [
        "The data (Employed in longley.csv)",
        "The data (mpg in mtcars.csv)",
    ]
    assert len(set(headings)) == len(headings)


def test_own_title_and_text_stay_text(longley_steps):
    html = ms.Report("A <b>", "One & two.\n\nThree.").add(longley_steps).add_text("<i>", "Last").to_html()
    for written in ("<title>A &lt;b&gt;</title>", "<p>One &amp; two.</p>", "<p>Three.</p>", "<p>&lt;i&gt;</p>"):
        assert written in html


def test_a_report_of_sections_has_only_those_and_provenance(page_of):
    result = ms.stepwise(ms.load_dataset("longley"), "Employed")
    chart = Chart(lambda figure: figure.subplots().loglog([1, 1e4], [1, 1e6], color=BLUE), "Growth", "A line", (9, 3))
    first = Section("Findings", [Paragraph("All agree."), Note("Mind this."), chart])
    page = page_of(first, section_of(result, "Search", assess=False), command="modelsel reproduce")
    assert page.headings == ["Findings", "Contents", "Search", "Provenance"]
    assert result.study.origin.sha256 in page.section("Provenance")
    assert "10,000" in page.section("Findings")
    assert "mathdefault" not in page.html
    assert "stroke: var(--ms-blue)" in page.html
    assert not any(key[0] == "nested" for key in result.study.memory)
    assert result.verdict in page_of(section_of(result)).text


def test_wrong_items_are_refused():
    with pytest.raises(ms.InputError, match="add_text"):
        ms.Report().add("some text")
    with pytest.raises(TypeError, match="Paragraph"):
        Section("Title", ["some text"])


def test_progress_counts_the_figures(longley_steps):
    heard = []
    with progress.listening(lambda *call: heard.append(call)):
        figures = longley_steps.to_html().count("<figure")
    counts = [call[1:] for call in heard if call[0] == "Drawing the report"]
    assert counts == sorted(counts)
    assert (counts[0], counts[-1]) == ((0, figures), (figures, figures))


def test_templates_are_overridden_by_name(tmp_path, page_of):
    (tmp_path / "footer.html").write_text("<p>Lab 4: {{ title }}</p>")
    (tmp_path / "custom.css").write_text(".modelsel { --ms-blue: navy; }")
    page = page_of(title="<Fat>", templates=tmp_path)
    assert "Lab 4: <Fat>" in page.text
    assert "--ms-blue: navy" in page.html
    assert "Written by modelsel" not in page.text


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"\n{% if %}", "footer.html, line 2"),
        (b"{{ nothing }}", "footer.html, line 1: 'nothing' is undefined"),
        (b"{% include 'gone.html' %}", "gone.html"),
        (b"\xff\xfe", "not UTF-8"),
    ],
)
def test_a_broken_template_is_named_and_the_old_report_is_kept(tmp_path, source, message):
    (tmp_path / "footer.html").write_bytes(source)
    (tmp_path / "old.html").write_text("old")
    with pytest.raises(ms.InputError, match=message):
        ms.Report(templates=tmp_path).write(tmp_path / "old.html")
    assert (tmp_path / "old.html").read_text() == "old"


def test_a_missing_templates_folder_is_refused_at_once(tmp_path):
    with pytest.raises(ms.InputError, match="does not exist"):
        ms.Report(templates=tmp_path / "absent")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0.5, 12.25, np.nan], ["0.50", "12.25", "–"]),
        ([0.0123456, 2.345678, 1234.5678, 0.0], ["0.01235", "2.346", "1235", "0"]),
        ([0.987654, 1.234567], ["0.9877", "1.2346"]),
        ([1e-7, -250.0, np.inf], ["1.000e−7", "−250", "–"]),
        ([1.0, 2.0, -0.0], ["1", "2", "0"]),
        ([1947, 120_000], ["1,947", "120,000"]),
        ([1947, 1948], ["1947", "1948"]),
        ([51_000.26, 51_000.51], ["51,000.26", "51,000.51"]),
        (["0.10", None, ["a", "b"]], ["0.10", "–", "a, b"]),
    ],
)
def test_cells(values, expected):
    assert shown(values) == expected


def test_decimal_points_are_brought_into_line():
    cells = cells_of(Table(pd.DataFrame({"a": [0.0123456, 2.345678, 1234.5678]}), ""))
    assert [cell.text + cell.pad for (cell,) in cells.rows] == ["0.01235", "2.34600", "1235.00000"]


@given(st.lists(st.text("ab_", max_size=12), unique=True, max_size=8), st.integers(0, 30), st.integers(0, 30))
@settings(derandomize=True, deadline=None)
def test_shortened_names_stay_distinct(middles, before, after):
    names = told_apart(["p" * before + middle + "s" * after for middle in middles], 18)
    assert len(set(names)) == len(middles)
    assert all(len(name) <= 18 for name in names)


def test_shortened_names_keep_the_part_that_differs():
    names = told_apart([f"mean_household_income_{place}_in_thousand_dollars" for place in ("north", "south")])
    assert ["north" in names[0], "south" in names[1]] == [True, True]


def test_the_pages_ticks_are_where_matplotlib_puts_its_own():
    def labels(draw):
        html = ms.Report().add(Section("", [Chart(draw, "", "")])).to_html()
        found = re.findall(r'<text[^>]* x="([\d.]+)" y="([\d.]+)"[^>]*>([^<]+)', html)
        return {text: (float(x), float(y)) for x, y, text in found}

    panel = Panel(lambda ax: ax.plot([-3, 7], [1000, 1900]))
    ours, theirs = labels(panel), labels(lambda figure: panel(figure))
    assert len(ours) > 8
    assert ours == {text: pytest.approx(place, abs=0.5) for text, place in theirs.items()}


def test_a_long_line_written_in_steps_keeps_its_points():
    y = np.random.default_rng(0).random(60)

    def draw(figure):
        ax = figure.add_axes((0, 0, 1, 1), xlim=(0, 60), ylim=(1, 0))
        curves(ax, np.arange(60.0), y[None])

    html = ms.Report().add(Section("", [Chart(draw, "", "", (5, 2))])).to_html()
    steps = re.findall(r"-?[\d.]+", re.search(r' d="m([^"]*)"', html)[1])
    points = np.array(steps, float).reshape(-1, 2).cumsum(axis=0)
    assert points == pytest.approx(np.column_stack([6 * np.arange(60), 144 * y]), abs=0.051)


def test_a_long_table_is_cut_around_its_marked_row():
    cells = cells_of(Table(pd.DataFrame({"a": range(5000)}), "", marked_row=4000))
    assert len(cells.rows) == MOST_ROWS
    assert cells.rows[cells.marked][0][0] == "4000"
    assert "of 5,000" in cells.omission


@pytest.mark.parametrize("heights", [[0.5] * 5, [1, 1, 0.99, 0], [0, 0, 0.01], [0.2, 0.8]])
def test_labels_are_moved_apart_in_order(heights):
    placed = apart(np.array(heights, dtype=float), 0.1)
    assert np.diff(placed[np.argsort(heights, kind="stable")]).min() >= 0.1 - 1e-12
    assert 0 <= placed.min() <= placed.max() <= 1 + 1e-12
