import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import modelsel as ms
from modelsel.evaluation.candidates import METHODS
from modelsel.report.responses.counts import frequencies
from tests.support import table

WORDS = {
    "binomial": ["log loss", "AUC", "Brier score", "ROC curve", "Calibration curve", "Confusion table", "Odds ratio"],
    "poisson": ["mean deviance", "Rate ratio", "Rootogram", "Dispersion"],
}


@pytest.mark.parametrize("family", WORDS)
@pytest.mark.slow
def test_every_methods_page_and_printout_speak_the_familys_language(family, cli):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"dose": rng.normal(size=120), "site": rng.choice(["a", "b"], 120)})
    counts = rng.poisson(np.exp(rows["dose"] + (rows["site"] == "a") - 0.8))
    rows.assign(y=np.where(counts, "ill", "well") if family == "binomial" else counts).to_csv("d.csv", index=False)
    methods = ",".join(name for name, selector in METHODS.items() if family in selector.families)
    outcome = cli("report", "d.csv", "-y", "y", "--family", family, "--methods", methods, "--folds", 2, "-o", "d.html")
    assert outcome.status == 0, outcome.err
    with open("d.html", encoding="utf-8") as file:
        page = re.sub(r"<script.*?</script>", "", file.read(), flags=re.DOTALL)
    assert [word for word in [*WORDS[family], "Quantile residual"] if word not in page] == []
    # A comparison of counts has a column of RMSEs beside its metric.
    prose = re.sub(r"<th\b.*?</th>", "", page, flags=re.DOTALL) if family == "poisson" else page
    assert (
        re.findall(r".{0,60}(?:\bR?MSE\b|\bRSS\b|R²|[Ll]east squares).{0,40}", prose + outcome.out + outcome.err) == []
    )


def test_a_method_of_another_family_is_refused_by_name():
    with pytest.raises(ms.InputError, match="pls is for the gaussian family"):
        ms.compare(table("birthwt"), "low", methods="pls")


def test_the_rootogram_has_the_observed_and_the_expected_frequencies():
    pupils = table("quine")
    result = ms.stepwise(pupils, "Days", family="negbin")
    firsts, observed, expected = frequencies(result)
    theta, means = result.to_dict()["theta"], result.predict(pupils).to_numpy()
    assert firsts[:3].tolist() == [0, 2, 4]
    assert observed[:3].tolist() == [pupils["Days"].isin([first, first + 1]).sum() for first in (0, 2, 4)]
    masses = stats.nbinom.pmf(np.arange(6)[:, None], theta, theta / (theta + means)).sum(axis=1)
    assert expected[:3] == pytest.approx(masses.reshape(3, 2).sum(axis=1))
