from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import modelsel as ms

FIXTURES = Path(__file__).parent.parent / "fixtures"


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
