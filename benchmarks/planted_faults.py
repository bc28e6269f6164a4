"""Can the tests fail? Plant each fault in a temporary copy, and run the one test that must catch it.

Arguments pick the faults whose names hold them. The status is 1 if a fault survives, if its text is not in its file
exactly once, or if its test does not pass without it.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).resolve().parent.parent
COPIED = ("modelsel", "tests", "data", "templates")


class Fault(NamedTuple):
    """`file` is under modelsel/, and `test` under tests/."""

    name: str
    file: str
    old: str
    new: str
    test: str


FAULTS = [
    *(
        Fault(
            f"inner folds do not relearn steps, {family}",
            "resampling/rows.py",
            "self.design.learnt_from(train)",
            "self.design",
            f"resampling/test_tuning_folds.py::test_each_fold_learns_its_own_filling[{family}]",
        )
        for family in ("gaussian", "binomial")
    ),
    Fault(
        "the recommendation ignores the number of terms",
        "evaluation/compare.py",
        "is_straight, found.size",
        "is_straight, 0",
        "evaluation/test_recommendation.py::test_of_models_that_predict_alike_the_one_with_fewest_terms_is_recommended",
    ),
    Fault(
        "inner folds part groups",
        "resampling/rows.py",
        "together.inner_folds(",
        "Dependence(np.arange(len(index)), together.ordered).inner_folds(",
        "resampling/test_folds.py::test_groups_stay_whole_inside_and_out[group]",
    ),
    Fault(
        "time folds train on the future",
        "resampling/folds.py",
        "< fold if self.ordered",
        "!= fold if self.ordered",
        "resampling/test_tuning_folds.py::test_in_time_order_each_fold_is_fitted_to_its_past[short]",
    ),
    Fault(
        "merged time folds train on the future",
        "resampling/rows.py",
        "[] if self.folds.ordered else ",
        "",
        "resampling/test_tuning_folds.py::test_in_time_order_each_fold_is_fitted_to_its_past[tall]",
    ),
    Fault(
        "a fold's error ignores the weights",
        "design/design.py",
        "predicted), weights=self.weights_of(rows)",
        "predicted)",
        "scoring/test_nested.py::test_weights_count_in_the_fit_and_in_the_error",
    ),
    Fault(
        "held-out rows lose their offset",
        "study/choice.py",
        "eta + design.offset[index]",
        "eta + design.offset.mean()",
        "scoring/test_nested.py::test_a_held_out_count_is_predicted_at_its_own_exposure",
    ),
    Fault(
        "the one-SE rule takes each candidate's own SE",
        "study/curve.py",
        "] + self.se[self.lowest]",
        "] + self.se",
        "resampling/test_tuning_folds.py::test_the_one_se_rule_takes_the_largest_penalty_within_the_best_ones_error",
    ),
    Fault(
        "no Nadeau-Bengio inflation",
        "scoring/nested.py",
        " + folds.test_to_train",
        "",
        "scoring/test_nested.py::test_the_standard_error_is_nadeau_and_bengios",
    ),
    Fault(
        "no smearing",
        "design/response.py",
        "[float(shift)]",
        "[0.0]",
        "export/test_lowering.py::test_a_log_response_comes_back_with_duans_smearing",
    ),
    Fault(
        "a path's points are not checked for optimality",
        "numerics/paths/following.py",
        "l2s).max(axis=1) <= slack",
        "l2s).max(axis=1) <= np.inf",
        "numerics/test_following.py::test_the_path_ends_before_a_point_that_the_solver_gets_wrong",
    ),
    Fault(
        "columns that were screened out are not checked",
        "numerics/paths/following.py",
        "initial=0) <= slack",
        "initial=0) <= np.inf",
        "numerics/test_following.py::test_a_column_that_screening_left_out_still_enters",
    ),
    Fault(
        "intervals are calibrated on in-sample errors",
        "scoring/intervals.py",
        "predicted[some]",
        "model.fitted(table)",
        "scoring/test_nested.py::test_an_overfitted_models_intervals_are_as_wide_as_its_held_out_errors",
    ),
    Fault(
        "the lowered model loses its offset",
        "export/lowering.py",
        "map(self.terms.value, model.encoder.offsets)",
        "[]",
        "export/test_lowering.py::test_counts_keep_their_offset_levels_and_curves",
    ),
    Fault(
        "version 2 counts migrate to the wrong scale",
        "export/loading.py",
        "[3 / 8, 3 / 8]",
        "[0.0, 0.5]",
        "export/test_saved_models.py::"
        "test_version_2_files_bound_what_that_release_did_and_still_do_when_saved_again[3]",
    ),
]


def run(copy: Path, tests: list[str], *flags: str) -> subprocess.CompletedProcess[str]:
    """The copy's kernels are cached inside it, and so go when it does."""
    command = [sys.executable, *flags, "-m", "pytest", "-xq", "--tb=line", *(f"tests/{test}" for test in tests)]
    settings = os.environ | {"NUMBA_CACHE_DIR": str(copy / "kernels"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(command, cwd=copy, env=settings, capture_output=True, text=True)


def verdict(copy: Path, fault: Fault) -> str:
    path = copy / "modelsel" / fault.file
    source = path.read_text(encoding="utf-8")
    if (count := source.count(fault.old)) != 1:
        return "AMBIGUOUS" if count else "NOT FOUND"
    path.write_text(source.replace(fault.old, fault.new), encoding="utf-8")
    outcome = run(copy, [fault.test], "-B")  # or a fault's bytecode could outlive it
    path.write_text(source, encoding="utf-8")
    if outcome.returncode == pytest.ExitCode.OK:
        return "SURVIVED"
    # A fault that only crashes the code shows nothing about the test.
    return (
        "caught"
        if outcome.returncode == pytest.ExitCode.TESTS_FAILED and "assert" in outcome.stdout.lower()
        else "CRASHED"
    )


def main(words: list[str]) -> int:
    faults = [fault for fault in FAULTS if not words or any(word in fault.name for word in words)]
    if not faults:
        print("No fault has such a name.")
        return 1
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for name in COPIED:
            shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(ROOT / "pyproject.toml", copy)
        if (clean := run(copy, list(dict.fromkeys(fault.test for fault in faults)))).returncode:
            print(f"The tests do not pass without a fault.\n{clean.stdout}{clean.stderr}")
            return 1
        caught = 0
        for fault in faults:
            print(f"{(found := verdict(copy, fault)):<10} {fault.name}", flush=True)
            caught += found == "caught"
    print(f"{caught} of {len(faults)} faults were caught.")
    return int(caught < len(faults))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
