"""The usual treatments of spectra. Each takes a matrix with a spectrum in each row, and treats the rows separately."""

from collections.abc import Sequence
from math import factorial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from modelsel.numerics.arrays import Floats, chunks

Treatments = tuple[str, ...]

DERIVATIVES = {"smooth": 0, "d1": 1, "d2": 2}
TREATMENTS = ("snv", "msc", "detrend", *DERIVATIVES)


def default_window(channels: int) -> int:
    """An odd number near a thirtieth of the spectrum, so that a finer instrument is smoothed over the same span."""
    return max(channels // 60 * 2 + 1, 7)


def treat(
    spectra: Floats, names: Sequence[str], window: int, reference: Floats | None = None, weights: Floats | None = None
) -> tuple[Floats, Floats | None]:
    """A copy of the spectra after each treatment in turn, and msc's reference: by default the mean that reaches it."""
    treated = np.array(spectra, dtype=np.float64, order="C")
    for name in names:
        if name == "msc" and reference is None:
            reference = treated.mean(axis=0) if weights is None else weights @ treated / weights.sum()
        for rows in chunks(*treated.shape):
            treated[rows] = _treated(treated[rows], name, window, reference)
    return treated, reference


def _treated(spectra: Floats, name: str, window: int, reference: Floats | None) -> Floats:
    if name == "snv":
        return standard_normal_variate(spectra)
    if name == "msc":
        return scatter_corrected(spectra, np.asarray(reference))
    return detrended(spectra) if name == "detrend" else savitzky_golay(spectra, window, DERIVATIVES[name])


def standard_normal_variate(spectra: Floats) -> Floats:
    centred = _centred(spectra)
    return centred / _divisors(centred.std(axis=1, ddof=1))


def scatter_corrected(spectra: Floats, reference: Floats) -> Floats:
    """(spectrum − a) / b, where a + b·reference is its least-squares line."""
    centred = _centred(spectra)
    return np.asarray(centred / _divisors(_slopes(centred, reference - reference.mean())) + reference.mean())


def detrended(spectra: Floats) -> Floats:
    centred, axis = _centred(spectra), np.linspace(-1, 1, spectra.shape[1])
    return centred - np.outer(_slopes(centred, axis), axis)


def savitzky_golay(spectra: Floats, window: int, derivative: int) -> Floats:
    """A derivative, per channel, of the parabola through each window. The end windows also serve their outer halves."""
    half = window // 2
    powers = np.vander(np.arange(-half, half + 1.0), 3, increasing=True)
    factors = [factorial(power) / factorial(power - derivative) for power in range(derivative, 3)]
    filters = (powers[:, : 3 - derivative] * factors) @ np.linalg.pinv(powers)[derivative:]
    middle = np.einsum("ijk,k->ij", sliding_window_view(spectra, window, axis=1), filters[half])
    return np.hstack([spectra[:, :window] @ filters[:half].T, middle, spectra[:, -window:] @ filters[half + 1 :].T])


def _centred(spectra: Floats) -> Floats:
    shifted = spectra - spectra[:, :1]  # so that a flat spectrum is exactly zero
    return np.asarray(shifted - shifted.mean(axis=1, keepdims=True))


def _slopes(centred: Floats, against: Floats) -> Floats:
    return np.asarray(centred @ against / (against @ against or 1.0))


def _divisors(scales: Floats) -> Floats:
    """A flat spectrum has no scale to remove."""
    return np.where(scales == 0, 1.0, scales)[:, None]
