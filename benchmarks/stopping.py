"""Does stopping candidates early change the recommendation, or flatter its error?

python benchmarks/stopping.py [TABLES]
"""

import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import modelsel as ms
from modelsel.evaluation.candidates import suitable
from modelsel.evaluation.compare import compare_on


def table(seed):
    """From 100 to 400 rows, with lines, curves or a product, and noise that may be skewed."""
    rng = np.random.default_rng(seed)
    rows, columns = rng.integers(100, 400), rng.integers(4, 16)
    x = rng.normal(size=(rows + 2000, columns)) + rng.uniform(0, 1) * rng.normal(size=(rows + 2000, 1))
    signal = x @ (rng.normal(size=columns) * (rng.random(columns) < rng.uniform(0.2, 1)))
    signal += [0, 0, np.sin(2 * x[:, 0]), x[:, 0] * x[:, 1]][seed % 4] * rng.uniform(0.3, 1.5)
    y = signal + rng.uniform(0.5, 3) * rng.normal(size=len(x))
    y = np.exp(y / (2 * y.std())) if seed % 5 == 0 else y
    return x[:rows], y[:rows], x[rows:], y[rows:]


def trial(seed):
    x, y, new_x, new_y = table(seed)
    study = ms.ridge(x, y, jobs=1).study
    candidates = suitable(study)[0]
    raced, full = (compare_on(study, candidates, [], {}, races) for races in (True, False))
    truths = [np.sqrt(np.mean((found.predict(new_x) - new_y) ** 2)) for found in (raced, full)]
    flattery = [found.assessment.score / truth for found, truth in zip((raced, full), truths, strict=True)]
    return raced.recommended != full.recommended, len(raced.stopped) / len(candidates), truths[0] / truths[1], *flattery


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 200
    with ProcessPoolExecutor() as pool:
        changed, stopped, cost, raced, full = np.mean(list(pool.map(trial, range(count))), axis=0)
    print(f"Of {count} tables, the recommendation changed in {changed:.1%}; {stopped:.0%} of candidates were stopped.")
    print(f"The error on new rows is {cost:.4f} times that of running all in full.")
    print(f"The printed error over that on new rows: {raced:.4f}, and {full:.4f} in full.")
