import pytest

import modelsel as ms


@pytest.mark.parametrize(
    ("published", "computed", "matches"),
    [
        ("0.250", 0.2504, True),
        ("0.250", 0.2506, False),
        (0.25, 0.254, True),
        ("3e-6", 3.4e-6, True),
        (7, 8, False),
        ("1.5", float("nan"), False),
        (["a", "b"], ["b", "a"], True),
        ([1.28, 2.5], [1.2833, 2.5], True),
        ([1.28, 2.5], [2.5, 1.2833], False),
        ("lasso", "ridge", False),
    ],
)
def test_a_figure_is_checked_to_its_printed_digits(published, computed, matches):
    assert bool(ms.Report().check("figure", published, computed)) is matches


def test_a_write_up_counts_its_checks_keeps_its_order_and_describes_a_table_once():
    report = ms.Report("Lab")
    report.add(ms.ridge("longley", "Employed"), heading="Second question", text="As *typed*.")
    report.add(ms.stepwise("longley", "Employed"), heading="First question")
    report.check("right", "1.0", 1.04)
    report.check("wrong", "1.0", 1.06)
    page = report.to_html()
    assert "Only 1 of the 2 figures" in page
    assert page.index("<h2>Second question") < page.index("<h2>First question")
    assert page.count("<h2>The data") == 1
    assert "As *typed*." in page
    assert len(page) < 300_000


def test_markdown_is_opt_in_and_holds_no_html_script_or_image():
    text = "*slanted* <script>alert(1)</script> [x](javascript:alert(1)) ![y](photo.png)"
    page = ms.Report("Lab", text, markdown=True).to_html()
    assert "<em>slanted</em> &lt;script&gt;" in page
    assert 'href="javascript' not in page
    assert "<img" not in page
