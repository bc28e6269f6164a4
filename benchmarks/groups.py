"""Do errors, intervals and tests hold on groups, panels and series?

python benchmarks/groups.py [TABLES PER CASE]
"""

import logging
import sys

import numpy as np
import pandas as pd

import modelsel as ms


def grouped(rng, intercepts, traits, size):
    group = np.repeat(np.arange(len(intercepts)), size)
    x = rng.normal(size=len(group))
    y = x + traits[group] + intercepts[group] + 0.6 * rng.normal(size=len(group))
    return pd.DataFrame(
        {"unit": [f"u{value:.9f}" for value in intercepts[group]], "trait": traits[group], "x": x, "y": y}
    )


def two_errors(rng):
    """The printed errors over fresh ones, and the cover of 90% intervals: for a new group, and for a known one."""
    intercepts, traits = rng.normal(size=(2, rng.choice([25, 60])))
    result = ms.lasso(grouped(rng, intercepts, traits, rng.choice([3, 8])), "y", group="unit")
    new, known = grouped(rng, *rng.normal(size=(2, 1000)), 1), grouped(rng, intercepts, traits, 20)
    found = []
    for printed, rows in ((result.assessment, new), (result.assessment.known, known)):
        predicted = result.predict_interval(rows, 0.9)
        found.append(printed.score / np.sqrt(np.mean((rows["y"] - predicted["prediction"]) ** 2)))
        found.append(rows["y"].between(predicted["lower"], predicted["upper"]).mean())
    return found


def rejections(rng):
    """Of a useless predictor: clustered, mixed and as an effect among groups; then a common one in a weekly panel."""
    data = grouped(rng, *rng.normal(size=(2, 40)), 6)
    data["z"] = np.repeat(rng.normal(size=40), 6) + 0.5 * rng.normal(size=240)
    store, week = np.divmod(np.arange(12 * 52), 52)
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(7 * week, "D")
    y = rng.normal(size=12)[store] + rng.normal(size=52)[week] + rng.normal(size=len(week))
    panel = pd.DataFrame({"store": store, "date": dates, "z": rng.normal(size=52)[week], "y": y})
    fits = ms.fit(data, "y ~ z + x"), ms.fit(data, "y ~ z + x + (1 | unit)"), ms.fit(panel, "y ~ z")
    ps = [fit.inference["p"][1] for fit in fits]
    return np.array([*ps[:2], ms.effect(data, "y", of="z").p, ps[2]]) < 0.05


def after_a_walk(rng):
    x = rng.normal(size=212)
    data = pd.DataFrame(
        {"t": np.arange(212), "x": x, "y": x + 0.4 * rng.normal(size=212).cumsum() + 0.3 * rng.normal(size=212)}
    )
    predicted = ms.lasso(data[:200], "y").predict_interval(data[200:])
    return [data["y"][200:].between(predicted["lower"], predicted["upper"]).mean()]


CASES = {
    two_errors: [
        "Printed over fresh error, new group",
        "90% cover, new group",
        "The ratio, known group",
        "90% cover, known group",
    ],
    rejections: ["5% level, clustered", "5% level, (1 | g)", "5% level, effect", "5% level, panel"],
    after_a_walk: ["95% cover of the 12 rows after a random walk"],
}

if __name__ == "__main__":
    logging.disable(logging.WARNING)
    tables = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    for case, labels in CASES.items():
        means = np.mean([case(np.random.default_rng(seed)) for seed in range(tables)], axis=0)
        print(*(f"{label:<48}{mean:.3f}" for label, mean in zip(labels, means, strict=True)), sep="\n")
