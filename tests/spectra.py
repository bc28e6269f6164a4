"""Simulated spectra, and R's answers on tecator's."""

import json

import numpy as np
import pandas as pd

from tests.support import TESTS

R_SPECTRA = json.loads((TESTS / "reference" / "r_spectra.json").read_text())


def mixtures(seed, rows=60, channels=40, noise=0.005, error=0.03, bend=0.0):
    """Five substances with three bands each, on a drifting baseline. y is the first one's share, bent by `bend`."""
    rng, axis = np.random.default_rng(seed), np.linspace(0, 1, channels)
    centres, widths = rng.uniform(size=(5, 3, 1)), rng.uniform(0.03, 0.1, (5, 3, 1))
    shares = rng.uniform(-0.5, 0.5, (rows, 5))
    spectra = (shares + 0.5) @ np.exp(-(((axis - centres) / widths) ** 2) / 2).sum(axis=1)
    spectra += rng.normal(0, 0.1, (rows, 1)) + rng.normal(0, noise, spectra.shape)
    y = shares[:, 0] + bend * (shares[:, 0] ** 2 + shares[:, 1] * shares[:, 2]) + rng.normal(0, error, rows)
    return pd.DataFrame(spectra, columns=[f"nm{900 + 2 * j}" for j in range(channels)]).assign(y=y)


def rmse(result, rows, response="y"):
    return float(np.sqrt(np.mean((result.predict(rows) - rows[response]) ** 2)))
