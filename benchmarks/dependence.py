"""How often are rows taken for dependent? False alarms on independent rows, and finds on dependent ones.

    python benchmarks/dependence.py [TABLES PER CASE]

Each table draws its own size, width and noise. A table counts if its rows were grouped or put in time order; exact
copies, which are facts and not guesses, do not count.
"""

import sys
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from modelsel.methods.preparing import prepare
from modelsel.options import Options, Request


def table(x, y, **more) -> pd.DataFrame:
    return pd.DataFrame(x, columns=[f"x{j + 1}" for j in range(x.shape[1])]).assign(y=y, **more)


def scattered(rng, rows=None):
    return rng.normal(size=(rows or rng.choice([30, 60, 150, 400, 2000]), rng.choice([1, 2, 3, 5, 10, 40])))


def response(rng, x):
    """A line or a curve with an interaction, under noise from slight to dominant."""
    z = (x - x.mean(axis=0)) / (x.std(axis=0) + 1e-12)
    signal = z[:, :3].sum(axis=1) + rng.integers(2) * (z[:, 0] ** 2 + z[:, 0] * z[:, -1])
    return signal + rng.choice([0.05, 0.3, 1, 3]) * rng.normal(size=len(x))


def plain(rng, x, digits=12, **more):
    return table(x, response(rng, x).round(digits), **more)


def spectra(rng, rows):
    """A few broad peaks over a baseline, and the first peak's height."""
    heights = rng.normal(size=(rows, rng.choice([1, 3, 6])))
    peaks = np.exp(-((np.linspace(0, 1, 60) - rng.random((heights.shape[1], 1))) ** 2) / 0.02)
    return heights @ peaks + rng.normal(size=(rows, 1)) + 0.002 * rng.normal(size=(rows, 60)), heights[:, 0]


def factorial(rng, jitter=0.0):
    levels, factors = [(2, 3), (2, 5), (3, 3), (3, 4), (5, 2), (4, 3), (20, 1)][rng.integers(7)]
    x = np.repeat(list(product(range(levels), repeat=factors)), rng.integers(2, 6), axis=0).astype(float)
    return plain(rng, x + jitter * rng.normal(size=x.shape), 2)


def with_factor(rng):
    data = plain(rng, scattered(rng, 300))
    level = rng.integers(rng.choice([4, 12, 60]), size=300)
    return data.assign(variety=[f"V{k}" for k in level], y=data.y + 3 * rng.normal(size=60)[level])


def autoregressive(rng, shape, correlation):
    series = rng.normal(size=shape)
    for row in range(1, len(series)):
        series[row] = correlation * series[row - 1] + np.sqrt(1 - correlation**2) * series[row]
    return series


def dated(rng, of_predictors=0.0, of_errors=0.0, a_day=1):
    x = autoregressive(rng, (rng.choice([60, 150, 400, 2000]), rng.choice([1, 3, 10])), of_predictors)
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(len(x)) // a_day, "D")
    return table(x, x[:, 0] + autoregressive(rng, len(x), of_errors), date=dates)


def scans(rng, noise, response_noise=0.0, share=1.0, classes=False):
    x = rng.normal(size=(rng.choice([20, 50, 150, 600]), rng.choice([5, 10, 40])))
    y = x[:, 0] + rng.normal(size=len(x))
    rows = np.repeat(np.arange(len(x)), np.where(rng.random(len(x)) < share, rng.integers(2, 6), 1))
    y = (y > 0) * 1.0 if classes else y
    return table(rng.normal(x[rows], noise), rng.normal(y[rows], response_noise))


def scans_with_drift(rng):
    x, y = spectra(rng, rng.choice([30, 100]))
    rows = np.repeat(np.arange(len(y)), 3)
    return table(x[rows] + 0.2 * rng.normal(size=(len(rows), 1)), rng.normal(y, 0.3).round(2)[rows])


def rounded_spectra(rng):
    x, y = spectra(rng, rng.choice([40, 200]))
    return table(x, rng.normal(y, rng.choice([0.02, 0.3])).round(1))


def clustered(rng, correlation, kind, count=None, size=None):
    """Groups that only their structure gives away: a trait beside a code, two traits, or a code with a visit."""
    count, size = count or rng.choice([20, 40, 150]), size or rng.choice([6, 10, 25])
    group, x = np.repeat(np.arange(count), size), rng.normal(size=(count * size, 2))
    traits = rng.normal(size=(count, 2))[group]
    errors = np.sqrt(correlation) * rng.normal(size=count)[group] + np.sqrt(1 - correlation) * rng.normal(size=len(x))
    data = table(x, x[:, 0] + 0.5 * traits[:, 0] * (kind != "visit") + errors)
    more = {
        "code": {"k": rng.permutation(count)[group] + 1, "a": traits[:, 0]},
        "traits": {"a": traits[:, 0], "b": traits[:, 1]},
        "visit": {"k": [f"g{number}" for number in group], "visit": np.tile(np.arange(size), count)},
    }
    return data.assign(**more[kind]).sample(frac=1, random_state=0)


KINDS = ("code", "traits", "visit")
INDEPENDENT = {
    **{
        f"the structure of groups ({kind}), independent errors": partial(clustered, correlation=0, kind=kind)
        for kind in KINDS
    },
    "normal predictors": lambda rng: plain(rng, scattered(rng)),
    "skewed predictors": lambda rng: plain(rng, np.exp(1.5 * scattered(rng))),
    "rounded values": lambda rng: plain(rng, (4 * scattered(rng)).round(), 1),
    "collinear predictors": lambda rng: plain(rng, (x := scattered(rng))[:, :1] + 0.001 * x, 1),
    "spectra, rounded response": rounded_spectra,
    "coarse factors": lambda rng: plain(rng, np.digitize(scattered(rng), [-0.5, 0.5]) * 1.0, 0),
    "replicated factorial": factorial,
    "the same, with measured settings": lambda rng: factorial(rng, rng.choice([0.005, 0.03])),
    "a factor that predicts": with_factor,
    "dated": dated,
    "dated, three rows a day": lambda rng: dated(rng, a_day=3),
    "dated, only the predictors drift": lambda rng: dated(rng, of_predictors=0.95),
}
DEPENDENT = {
    **{f"groups ({kind}), errors correlate 0.3": partial(clustered, correlation=0.3, kind=kind) for kind in KINDS},
    "scans, noise 1% of the spread": lambda rng: scans(rng, 0.01),
    "scans, noise 30%": lambda rng: scans(rng, 0.3),
    "scans, response measured again": lambda rng: scans(rng, 0.02, 0.1),
    "scans of two classes": lambda rng: scans(rng, 0.02, classes=True),
    "scans of a third of the samples": lambda rng: scans(rng, 0.02, share=1 / 3),
    "scans with a drifting baseline": scans_with_drift,
    "dated, errors correlate 0.5": lambda rng: dated(rng, 0.5, 0.5),
    "dated, errors correlate 0.9": lambda rng: dated(rng, 0.9, 0.9),
}


def is_flagged(data: pd.DataFrame) -> bool:
    dependence = prepare(data, Request("y", Options())).rows.dependence
    return dependence.ordered or dependence.groups is not None


def share_flagged(make, tables: int) -> float:
    return float(np.mean([is_flagged(make(np.random.default_rng(seed))) for seed in range(tables)]))


def main(tables: int) -> None:
    for title, cases in (("Independent rows", INDEPENDENT), ("Dependent rows", DEPENDENT)):
        print(f"\n{title}: the share of {tables} tables that were taken for dependent")
        for label, make in cases.items():
            print(f"  {label:<56}{share_flagged(make, tables):7.1%}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
