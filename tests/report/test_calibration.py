import numpy as np
import pytest

import modelsel as ms
from modelsel.report.cells import number
from tests.spectra import mixtures


def test_the_spectral_section_has_what_a_chemometrician_checks(page_of):
    data = mixtures(0, 80, bend=2).assign(site=list("ab") * 40)
    data.iloc[11, 5:9] += 0.3
    result = ms.spectral(data[:60], "y", test=data[60:], preprocess="d1", folds=3)
    text = page_of(result).section("Spectral calibration")
    errors = result.predict(data[60:]) - data["y"][60:]
    assert f"RMSEP {number(np.sqrt(np.mean(errors**2)))} on 20 held-out rows" in text
    assert f"Bias {number(errors.mean(), 2)}" in text
    assert f"It is largest at {result.importance.abs().idxmax()}" in text
    assert "Check the farthest first: row 11" in text
    for title in ("Raw spectra", "Treated spectra", "Error of each preprocessing", "RMSECV", "RPD"):
        assert title in text


@pytest.mark.parametrize("on_spectra", [True, False])
def test_pls_shows_vip_and_outlying_rows(on_spectra, mtcars, page_of):
    result = ms.pls(mixtures(0), "y", folds=3) if on_spectra else ms.pls(mtcars, "mpg", folds=3)
    text = page_of(result).section("Partial least squares")
    assert "T² against Q" in text
    assert (f"It is largest at {result.vip.idxmax()}" in text) == on_spectra
    assert ("RMSECV" in text) == on_spectra
