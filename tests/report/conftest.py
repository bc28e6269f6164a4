import shutil
from functools import cache
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import modelsel as ms
from modelsel.report import Section
from modelsel.report.sections.model import written_out

FIXTURES = Path(__file__).parent.parent / "fixtures"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]


class Page(HTMLParser):
    """What a reader sees of a page: its text by section, its figures' labels, and its tags."""

    def __init__(self, html):
        super().__init__()
        self.html, self.tags, self.pieces, self.headings, self._open = html, [], [[]], [], None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        self._open = tag
        if tag in ("section", "nav"):
            self.pieces.append([])
        self.pieces[-1].append(dict(attrs).get("aria-label", ""))

    def handle_endtag(self, tag):
        self._open = None

    def handle_data(self, data):
        if self._open not in ("script", "style"):
            self.pieces[-1].append(data)
        if self._open == "h2":
            self.headings.append(data)

    @property
    def text(self):
        return " ".join(" ".join(piece for part in self.pieces for piece in part).split())

    def section(self, title):
        texts = (" ".join(" ".join(part).split()) for part in self.pieces[1:])
        return next(text for text in texts if text.startswith(title))


@pytest.fixture(scope="module")
def driver():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as started:
        yield started


def _installed(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


@pytest.fixture(scope="module")
def chromium(driver):
    return driver.chromium.launch(executable_path=_installed("chromium"), args=QUIET)


@pytest.fixture(scope="module")
def firefox(driver):
    return driver.firefox.launch(channel="moz-firefox", executable_path=_installed("firefox-esr"))


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def page_of():
    return lambda *items, **options: Page(ms.Report(**options).add(*items).to_html())


@pytest.fixture(scope="session")
def mtcars():
    return ms.read_table(FIXTURES / "mtcars.csv")


@pytest.fixture(scope="session")
def quine():
    return ms.read_table(FIXTURES / "quine.csv")


@pytest.fixture(scope="session")
def longley_steps():
    return ms.stepwise(ms.load_dataset("longley"), "Employed")


@pytest.fixture(scope="session")
def tecator_analysis():
    methods = ["stepwise", "ridge", "lasso", "pls"]
    data = ms.load_dataset("tecator")
    comparison = ms.compare(data, "Fat", predictors="Channel*", methods=methods, jobs=1)
    stability = ms.stability(data, "Fat", predictors="Channel*", resamples=3, folds=3, jobs=1)
    return [comparison, *map(comparison.result, methods), stability]


@pytest.fixture(scope="session")
def random_table():
    def make(rows, columns, signal=1.0, noise=1.0, seed=0):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(rows, columns)), columns=[f"x{k + 1}" for k in range(columns)])
        return frame.assign(y=3 + signal * frame.iloc[:, :2].sum(axis=1) + noise * rng.normal(size=rows))

    return make


@pytest.fixture(scope="session")
def hostile_table(random_table):
    names = ["<script>alert(1)</script>", "$x_{$", "=SUM(A1)", 'a" id="b #000000', "温度\x07", "{{ 7 * 7 }}"]
    frame = random_table(60, len(names), noise=0.3).set_axis([*names, "</text><b>y"], axis="columns")
    frame["</text><b>y"] += frame[names[2:]].sum(axis=1)
    return frame.set_axis(pd.Index([f"<img src=x onerror=alert({k})>" for k in range(60)], name="case"))


def _mixed_table(rows, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "a": rng.uniform(1, 9, rows),
            "b": rng.normal(size=rows),
            "year": rng.integers(1990, 2025, rows).astype(float),
            "cyl": rng.choice([4.0, 6.0, 8.0], rows),
            "kind": rng.choice(["car", "van", "<b>bus"], rows),
            "opened": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D"),
            "hours": rng.uniform(1, 5, rows),
        }
    )
    signal = np.log(frame["a"]) + 0.4 * frame["b"] + (frame["kind"] == "van") + (frame["year"] - 2005) ** 2 / 400
    return frame.assign(
        y=np.exp(signal + 0.2 * rng.normal(size=rows)),
        won=np.where(signal + rng.logistic(size=rows) > 2, "yes", "no"),
        visits=rng.poisson(frame["hours"] * np.exp(signal / 2)),
    )


def _all_of(formula, **options):
    return lambda data: ms.stepwise(data, formula, keep="*", folds=3, jobs=1, **options)


def _by(method, **options):
    return lambda data: ms.compare(data, "y ~ a + b + kind", methods=[method], folds=3, jobs=1, **options).result(
        method
    )


def _with_gaps(data):
    """`a` goes with `hours`, and a gap in `b` tells of a high response."""
    data = data.assign(hours=data["a"] / 2 + data["hours"] / 4, b=data["b"].mask(data["y"] > data["y"].quantile(0.8)))
    data.loc[::7, "a"], data.loc[::59, "kind"] = np.nan, None
    return _all_of("y ~ log(a) + b + kind + hours", missing="fill")(data)


# Models that have an equation, and then those that have none.
PRINTED = {
    "factors": _all_of("y ~ a * kind + factor(cyl):b"),
    "no intercept": _all_of("y ~ 0 + kind + a"),
    "reference level": _all_of("y ~ relevel(kind, 'van') + C(cyl) + as.factor(year > 2000)"),
    "polynomials": _all_of("y ~ poly(year, 5) + poly(a, 2) * kind + poly(b, 3, raw = TRUE)"),
    "scaled": _all_of("y ~ scale(a) * center(b) + I(scale(year)^2)"),
    "functions": _all_of("y ~ log(a) + log(hours, 3) + sqrt(a) + exp(b) + abs(b) + log1p(a + hours) + log10(year)"),
    "more functions": _all_of("y ~ sin(a) + cos(b) + tan(hours / 9) + log2(a) + I(b %% 0.7) + I(-a^1.5 * b - 2)"),
    "conditions": _all_of("y ~ I(a > 3 & b <= 0) + I(kind == 'van' | b >= 1) + ifelse(cyl != 4, a, b) + I(hours < 2)"),
    "steps": _all_of("y ~ cut(a, 3) + cut(year, c(1990, 2000, 2024), include.lowest = TRUE, right = FALSE)"),
    "offset": _all_of("y ~ a + offset(2 * b)"),
    "log response": _all_of("log(y) ~ a + b"),
    "root response": _all_of("sqrt(y + 1) ~ a + b"),
    "inverse response": _all_of("I(1 / y) ~ a + b"),
    "log candidate": _by("lasso-log"),
    "stated in advance": lambda data: ms.fit(data, "y ~ poly(a, 2) + b * kind", folds=3, jobs=1),
    "components": _by("pls"),
    "degree": lambda data: ms.degree_sweep(data, "y", predictors="year", degrees=[4], folds=3, jobs=1),
    "filled": _with_gaps,
    "yes or no": _all_of("won ~ a + b + kind"),
    "counts": _all_of("visits ~ log(a) + kind", family="poisson", exposure="hours"),
    "overdispersed counts": _all_of("visits ~ a", family="negbin"),
}
UNPRINTED = {
    "additive": lambda data: ms.additive(data, "y ~ a + b + year + cyl + kind", pairs=1, folds=3, jobs=1),
    "a date": _all_of("y ~ a + ns(opened, 2)"),
    "natural splines": _all_of("y ~ ns(a, 4) + ns(b, 1) + ns(year, 2) + ns(hours, 8):kind"),
    "b-splines": _all_of("y ~ bs(a, 6) + bs(b, degree = 1, knots = c(-1, 0))"),
}


@pytest.fixture(scope="session")
def fitted_model():
    """A model by its name, with the part of a page that shows it."""

    @cache
    def fit(name):
        result = (PRINTED | UNPRINTED)[name](_mixed_table(120, 0))
        blocks = [block for block in written_out(result, prominent=True, assess=True) if block.kind != "chart"]
        return result, Page(ms.Report().add(Section("Model", blocks)).to_html())

    return fit


@pytest.fixture(scope="session")
def new_rows():
    """The last lies beyond the training rows."""
    rows = _mixed_table(6, 1)
    rows.loc[5, ["a", "b", "hours"]] = 14.0, -4.0, 0.7
    return rows


@pytest.fixture(scope="session")
def rows_with_gaps(new_rows):
    """Each of the first three lacks one value, and the fourth lacks two that go together."""
    rows = new_rows.copy()
    rows.loc[[0, 3], "a"], rows.loc[1, "b"], rows.loc[2, "kind"], rows.loc[3, "hours"] = np.nan, np.nan, None, np.nan
    return rows


@pytest.fixture(params=PRINTED)
def printed_model(request, fitted_model):
    return fitted_model(request.param)


@pytest.fixture(params=PRINTED | UNPRINTED)
def any_model(request, fitted_model):
    return fitted_model(request.param)
