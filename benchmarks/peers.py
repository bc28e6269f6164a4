"""modelsel beside R, scikit-learn and adelie, each in its own process, on the same data and folds.

    python benchmarks/peers.py [--adelie PYTHON] [--only TEXT] [--alone]

Needs GNU time, and R with MASS, glmnet, leaps and jsonlite. adelie pins an old NumPy, so it runs from an environment
of its own. A time is the median of up to seven runs, which stop once they have taken ten seconds.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from measuring import in_family, machine, run, synthetic
from scipy.special import expit

import modelsel as ms

HERE = Path(__file__).parent
ANSWERS = {"logistic": "deviance", "multinomial": "lambda", "cox": "lambda"}
MEANS = {"binomial": expit, "poisson": np.exp}


@dataclass(frozen=True)
class Case:
    task: str
    label: str
    data: Callable[[], tuple[np.ndarray, np.ndarray]]
    target: float
    peers: tuple[str, ...] = ("R",)
    on_glmnets_grid: bool = False


def tecator() -> tuple[np.ndarray, np.ndarray]:
    table = ms.load_dataset("tecator")
    return np.ascontiguousarray(table.filter(like="Channel")), table["Fat"].to_numpy()


def joint(family: str) -> tuple[np.ndarray, np.ndarray]:
    """Three classes, or times that are negative where they are censored."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(5_000, 50))
    etas = x[:, :10] @ rng.normal(0, 0.5, (10, 3))
    times, ends = rng.exponential(np.exp(-etas[:, 0])), rng.exponential(2, len(x))
    return x, rng.gumbel(etas).argmax(axis=1) * 1.0 if family == "multinomial" else np.where(times < ends, times, -ends)


def shaped(task: str, rows: int, columns: int, rho: float, target: float, *peers: str) -> Case:
    return Case(
        task, f"{rows:,} x {columns:,}, rho {rho}", partial(synthetic, rows, columns, rho), target, ("R", *peers)
    )


def lasso_in(family: str, rows: int, columns: int, rho: float, target: float) -> Case:
    data = partial(in_family, family, rows, columns, rho)
    return Case(family, f"lasso, {rows:,} x {columns:,}, rho {rho}", data, target, ("R", "adelie_deep"))


SHAPES = [(100_000, 200, 0.5), (5_000, 1_000, 0.9), (200, 20_000, 0.5)]
CASES = [
    Case("stepwise", "tecator", tecator, 100),
    shaped("stepwise", 2_000, 150, 0.5, 500),
    Case("logistic", "stepwise, 2,000 x 40, rho 0.5", partial(in_family, "binomial", 2_000, 40, 0.5), 30),
    Case("lasso", "tecator, glmnet's grid", tecator, 3, ("R", "sklearn"), on_glmnets_grid=True),
    *(
        shaped("lasso", *shape, target, "sklearn", "adelie", "adelie_deep")
        for shape, target in zip(SHAPES, (4, 2, 1.5), strict=True)
    ),
    Case("lasso", "5,000 x 1,000, rho 0.9, against adelie", partial(synthetic, *SHAPES[1]), 4, ("adelie_deep",)),
    lasso_in("binomial", 50_000, 100, 0.5, 3),
    lasso_in("poisson", 50_000, 100, 0.5, 3),
    lasso_in("binomial", 2_000, 500, 0.9, 1.5),
    lasso_in("binomial", 200, 10_000, 0.5, 1),
    *(Case(family, "lasso, 5,000 x 50", partial(joint, family), 2) for family in ("multinomial", "cox")),
    *(shaped("ridge", *shape, 2, "sklearn") for shape in SHAPES),
    shaped("subset", 500, 35, 0.5, 1),
]


def violation(task: str, x: np.ndarray, y: np.ndarray, path: np.ndarray) -> tuple[float, bool]:
    """The largest violation of the optimality conditions in units of λ, and whether modelsel's bound is met.

    A row of `path` is λ and the slopes, followed outside the gaussian family by the intercept.
    """
    spread, lambdas, raw = x.std(axis=0), path[:, :1], path[:, 1 : x.shape[1] + 1]
    scaled, slopes, target = (x - x.mean(axis=0)) / spread, raw * spread, y - y.mean()
    if task in MEANS:
        pulls = (y - MEANS[task](path[:, -1:] + raw @ x.T)) @ scaled / len(y)
    else:
        pulls = (target - slopes @ scaled.T) @ scaled / len(y)
    if task == "ridge":
        gaps = np.abs(pulls - lambdas * slopes)
    else:
        gaps = np.where(slopes == 0, np.maximum(np.abs(pulls) - lambdas, 0), np.abs(pulls - lambdas * np.sign(slopes)))
    return (gaps / lambdas).max(), bool(np.all(gaps <= 1e-6 * lambdas + 1e-11 * np.abs(target @ scaled).max() / len(y)))


def race(case: Case, commands: dict[str, list[str]], folder: Path) -> None:
    x, y = case.data()
    folds = np.random.default_rng(1).permutation(len(y)) % 10
    lambdas = ms.lasso(x, y, folds=folds, solver="glmnet").lambdas if case.on_glmnets_grid else np.empty(0)
    for name, values in {"x": x, "y": y, "folds": folds, "lambdas": lambdas}.items():
        values.astype(float).tofile(folder / name)
    print(f"\n{case.task}, {case.label} (input {x.nbytes / 1e6:.0f} MB)")
    medians = {}
    for tool in filter(commands.get, ("modelsel", *case.peers)):
        process = run([*commands[tool], case.task, str(folder)])
        *remarks, figures = filter(None, process.output.splitlines())
        found, answer = json.loads(figures), np.fromfile(folder / "answer")
        medians[tool], peak = np.median(found["times"]), found.get("peak_mb", process.peak_mb)
        if len(answer) == 1:
            check = f"{ANSWERS.get(case.task, 'RSS')} {answer[0]:.8g}"
        else:
            worst, exact = violation(case.task, x, y, answer.reshape(-1, x.shape[1] + 1 + (case.task in MEANS)))
            check = f"violation {worst:.1e} lambda" + (", exact" if exact else "")
            assert exact or tool != "modelsel"
        check = "; ".join([check, *remarks])
        if tool == "modelsel" and x.nbytes > 1e7:
            check += (
                f"; memory beyond the libraries is {(peak - found['libraries_mb']) * 1e6 / x.nbytes:.1f} x the input"
            )
        print(f"  {tool:12}{medians[tool]:9.3f} s ({len(found['times'])} runs){peak:7.0f} MB  {check}", flush=True)
    ours = medians.pop("modelsel")
    if medians:
        ratio = min(medians.values()) / ours
        verdict = "met" if ratio >= case.target else "MISSED"
        print(f"  {ratio:.1f} times as fast as the fastest peer; the target of {case.target} is {verdict}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--adelie", metavar="PYTHON", help="a Python that has adelie")
    parser.add_argument("--only", default="", metavar="TEXT", help="run the cases whose heading holds this")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    options = parser.parse_args()
    pythons = {"modelsel": sys.executable}
    if not options.alone:
        pythons |= {"sklearn": sys.executable, "adelie": options.adelie, "adelie_deep": options.adelie}
    commands = {tool: [python, str(HERE / "contender.py"), tool] for tool, python in pythons.items() if python}
    if not options.alone:
        commands["R"] = ["Rscript", str(HERE / "contender.R")]
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        for case in CASES:
            if options.only in f"{case.task}, {case.label}":
                race(case, commands, Path(folder))


if __name__ == "__main__":
    main()
