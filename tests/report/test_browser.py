"""Reports in headless Chromium, opened as files."""

import csv
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import modelsel as ms
from modelsel.report import Chart, Section, Table, csv_safe
from modelsel.report.cells import number
from tests.support import BROWSER_PATIENCE

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
LASSO = "LASSO at λ"
UNFOLD = "document.querySelectorAll('details').forEach(details => details.open = true)"
# Playwright cannot print, download, set the colour scheme or stop scripts in a stock Firefox.
in_chromium = pytest.mark.parametrize("browser", ["chromium"], indirect=True)
SAMPLE = pd.DataFrame({"name": ["b10", "=1+1", 'b2, "x"', "-1.5"], "value": [-2.123456789, 1200.5, None, 3e-9]})

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def pages(tmp_path_factory, tecator_analysis, hostile_table, longley_steps):
    folder, response = tmp_path_factory.mktemp("pages"), hostile_table.columns[-1]
    methods = ["degree", "stepwise", "subset", "lasso"]
    hostile = ms.compare(hostile_table, response, methods=methods, folds=3, jobs=1)
    stability = ms.stability(hostile_table, response, resamples=2, folds=3, jobs=1)
    wide = Chart(lambda figure: figure.subplots().plot([1, 2]), "A wide figure", "A line", (10, 3))
    own = Section("Own " + "x" * 80, [Table(SAMPLE, "Sample"), wide])
    ms.Report().add(tecator_analysis).write(folder / "tecator.html")
    ms.Report(response).add(hostile, [hostile.result(m) for m in methods], stability, own).write(
        folder / "hostile.html"
    )
    long = pd.DataFrame({"Score": ["10", "–", "−2.5", "none", "9"] * 24, "Model": [list("abcdefghijklmnop")] * 120})
    wordy = pd.DataFrame({"Question": ["Which?"], "Answer": ["many words " * 9], "Why": ["more words " * 9]})
    ms.Report().add(Section("Tables", [Table(long, "Long", printed=True), Table(wordy, "Wordy")])).write(
        folder / "tables.html"
    )
    host = "<!DOCTYPE html><meta charset=utf-8><div id=host><h1>Notebook</h1><p>Text</p><table><td>1</table></div>"
    (folder / "host.html").write_text(host)
    (folder / "notebook.html").write_text(host + 2 * longley_steps._repr_html_(), encoding="utf-8")
    return folder


@pytest.fixture
def visit(browser, pages):
    """Open a page, and afterwards require that it asked for nothing, logged nothing and raised no dialog."""
    opened, trouble = [], []

    def open_page(name, width=1280, unfolded=True, **options):
        page, address = browser.new_page(viewport={"width": width, "height": 800}, **options), pages / f"{name}.html"
        page.set_default_timeout(BROWSER_PATIENCE)
        page.on("request", lambda request: request.url == address.as_uri() or trouble.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(str(what)))
        page.goto(address.as_uri())
        if unfolded:
            page.eval_on_selector_all(".ms-folded > details", "all => all.forEach(details => details.open = true)")
        opened.append(page)
        return page

    yield open_page
    for page in opened:
        page.close()
    assert not trouble


@pytest.mark.parametrize("name", ["tecator", "hostile"])
def test_ids_are_unique_and_every_reference_resolves(visit, name):
    page = visit(name)
    ids = page.eval_on_selector_all("[id]", "all => all.map(each => each.id)")
    links = page.eval_on_selector_all("[href^='#']", "all => all.map(each => each.getAttribute('href').slice(1))")
    clips = page.eval_on_selector_all("[clip-path]", "all => all.map(e => e.getAttribute('clip-path').slice(5, -1))")
    assert len(ids) == len(set(ids))
    assert links
    assert clips
    assert {*links, *clips} <= set(ids)


@pytest.mark.parametrize("name", ["tecator", "hostile"])
def test_a_phone_does_not_scroll_sideways(visit, name):
    page = visit(name, width=380)
    page.evaluate(UNFOLD)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


@pytest.mark.parametrize("name", ["tecator", "hostile"])
def test_labels_in_figures_neither_overlap_nor_are_cut_off(visit, name):
    faults = visit(name).evaluate("""() => [...document.querySelectorAll('svg')].flatMap(svg => {
        const frame = svg.getBoundingClientRect();
        const labels = [...svg.querySelectorAll('text')].map(text => [text.textContent, text.getBoundingClientRect()]);
        const shared = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);
        const meet = (a, b) => shared(a, b, 'left', 'right') > 1 && shared(a, b, 'top', 'bottom') > 3;
        const cut = a => shared(a, frame, 'left', 'right') < a.width - 2
            || shared(a, frame, 'top', 'bottom') < a.height - 3;
        const faulty = ([, a], k) => cut(a) || labels.slice(k + 1).some(([, b]) => meet(a, b));
        return labels.filter(faulty).map(([text]) => text);
    })""")
    assert faults == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
@in_chromium
def test_axe_finds_nothing_serious(visit, scheme):
    if not AXE.is_file():
        pytest.skip("axe-core is not installed; run npm install")
    page = visit("hostile", color_scheme=scheme)
    # Every kind of folded table is opened; the hundreds of rows along a path would only repeat the same checks.
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = d.querySelectorAll('tr').length < 30)")
    page.add_script_tag(path=AXE)
    found = page.evaluate("axe.run({resultTypes: ['violations']})")
    assert found["passes"]
    assert [
        (v["id"], v["nodes"][0]["html"]) for v in found["violations"] if v["impact"] in ("serious", "critical")
    ] == []


@in_chromium
def test_figures_follow_the_dark_theme_but_print_light(visit):
    page = visit("tecator", color_scheme="dark")
    colours = "[getComputedStyle(document.querySelector('.modelsel')).backgroundColor, "
    colours += "getComputedStyle(document.querySelector('svg text')).fill]"
    paper, ink = (int(colour[4:].split(",")[0]) for colour in page.evaluate(colours))
    assert paper < 60 < 140 < ink
    page.emulate_media(media="print")
    paper, ink = (int(colour[4:].split(",")[0]) for colour in page.evaluate(colours))
    assert ink < 110 < 240 < paper
    assert not page.locator(".ms-explorer").first.is_visible()


@in_chromium
def test_printing_unfolds_the_recommended_models_coefficients_only(visit):
    page = visit("tecator", unfolded=False)
    opened = "[...document.querySelectorAll('details[open]')].map(details => details.closest('section').id)"
    page.evaluate(f"addEventListener('beforeprint', () => window.printed = {opened}); 0")
    assert page.pdf().startswith(b"%PDF")
    assert page.evaluate("window.printed") == ["the-recommended-model"]
    assert page.evaluate(opened) == []


def test_names_show_as_text_in_tables_figures_and_the_slider(visit, hostile_table):
    page = visit("hostile")
    for selector in ("td", "svg text", ".ms-terms li", ".ms-fields span"):
        texts = set(page.eval_on_selector_all(selector, "all => all.map(e => e.firstChild?.textContent ?? '')"))
        assert {"$x_{$", 'a" id="b #000000', "{{ 7 * 7 }}"} <= texts
        assert any(text.startswith("<script>al") for text in texts)
    assert page.locator("h1").text_content() == hostile_table.columns[-1]
    assert page.locator("img").count() == 0


def test_the_lambda_slider_shows_that_models_terms_and_error(visit, tecator_analysis):
    lasso, section = tecator_analysis[0].result("lasso"), visit("tecator").locator("section", has_text=LASSO)
    readout, terms = section.locator(".ms-readout"), section.locator(".ms-terms li")
    assert {text.split()[0] for text in terms.all_text_contents()} == {"Intercept", *lasso.selected}
    assert f"Tuning RMSE {number(lasso.tuning_rmse)}" in readout.text_content()
    section.get_by_role("slider").press("Home")
    assert f"λ = {number(lasso.lambdas[0])}" in readout.text_content()
    assert terms.all_text_contents() == [f"Intercept {number(lasso.study.design.y.mean())}"]
    assert section.locator(".ms-cursor").first.evaluate("line => getComputedStyle(line).visibility") == "visible"
    section.get_by_text("Back to the chosen model").click()
    assert f"λ = {number(lasso.lambda_)} (chosen)" in readout.text_content()


def test_the_step_slider_walks_the_trace(visit, tecator_analysis):
    steps, section = tecator_analysis[0].result("stepwise"), visit("tecator").locator("#stepwise-search")
    shown = dict(map(str.split, section.locator(".ms-terms li").all_text_contents()))
    assert list(shown.values()) == [number(value, 4) for value in steps.coefficients]
    section.get_by_role("slider").press("ArrowLeft")
    before = {text.split()[0] for text in section.locator(".ms-terms li").all_text_contents()}
    assert before == {*shown, steps.table["term"].iloc[-1]}
    assert number(steps.table["step_aic"].iloc[-2], 5) in section.locator(".ms-readout").text_content()


def test_tables_sort_with_blanks_last(visit):
    table = visit("hostile").get_by_role("table", name="Sample")
    names = table.locator("td:first-child")
    table.get_by_role("button", name="value").click()
    assert names.all_text_contents() == ["b10", "-1.5", "=1+1", 'b2, "x"']
    table.get_by_role("button", name="value").click()
    assert names.all_text_contents() == ["=1+1", "-1.5", "b10", 'b2, "x"']
    table.get_by_role("button", name="name").click()
    assert names.all_text_contents()[2:] == ['b2, "x"', "b10"]


@in_chromium
def test_numbers_among_dashes_and_words_sort_by_value_and_lists_download_whole(visit):
    page = visit("tables")
    page.evaluate(UNFOLD)
    page.get_by_role("button", name="Score").click()
    scores = page.get_by_role("table", name="Long").locator("td:first-child").all_text_contents()
    assert scores[::24] == ["−2.5", "9", "10", "none", "–"]
    with page.expect_download() as started:
        page.get_by_text("Download CSV").first.click()
    assert ", ".join("abcdefghijklmnop") in Path(started.value.path()).read_text(encoding="utf-8-sig")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler is not installed")
@in_chromium
def test_a_printed_table_has_its_headings_on_every_page(visit):
    text = subprocess.run(["pdftotext", "-", "-"], input=visit("tables").pdf(), capture_output=True, check=True).stdout
    sheets = [sheet for sheet in text.decode().split("\f") if "a, b, c" in sheet]
    assert len(sheets) > 1
    assert all("Score" in sheet for sheet in sheets)


def test_on_a_phone_a_table_of_sentences_is_read_without_scrolling(visit):
    table = visit("tables", width=380).get_by_role("table", name="Wordy")
    assert table.evaluate("table => table.parentNode.scrollWidth <= table.parentNode.clientWidth")


@in_chromium
def test_a_download_has_full_numbers_and_no_formula(visit):
    page = visit("hostile")
    with page.expect_download() as started:
        page.locator(".ms-table", has_text="Sample").last.get_by_text("Download CSV").click()
    header, *rows = csv.reader(Path(started.value.path()).read_text(encoding="utf-8-sig").splitlines())
    assert header == ["name", "value"]
    assert [name for name, _ in rows] == [csv_safe(name) for name in SAMPLE["name"]]
    assert [value for _, value in rows] == ["-2.123456789", "1200.5", "", "3e-09"]


@in_chromium
def test_the_page_is_complete_without_its_script(visit):
    page = visit("tecator", unfolded=False, java_script_enabled=False)
    assert not page.locator("#stepwise-search svg").first.is_visible()
    for summary in page.locator("#stepwise-search summary").all()[:2]:
        summary.click()
    assert page.locator("#stepwise-search svg").first.is_visible()
    assert page.locator("#stepwise-search .ms-marked").is_visible()
    assert not page.locator("#stepwise-search .ms-explorer").is_visible()
    assert not visit("hostile", unfolded=False, java_script_enabled=False).locator(".ms-trial").is_visible()


def test_in_a_notebook_reports_leave_other_styles_and_each_other_alone(visit):
    styles = """[...document.querySelectorAll('#host *'), document.body].map(each => {
        const style = getComputedStyle(each);
        return ['font', 'color', 'background', 'margin', 'padding', 'border', 'boxSizing'].map(name => style[name]);
    })"""
    page = visit("notebook")
    assert page.evaluate(styles) == visit("host").evaluate(styles)
    page.get_by_role("slider").last.press("Home")
    first, second = page.locator(".ms-readout").all_text_contents()
    assert "(chosen)" in first
    assert "Step 0" in second
    assert page.get_by_text("Download CSV").count() == page.locator(".ms-table").count()
