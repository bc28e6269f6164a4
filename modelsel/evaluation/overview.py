"""Every analysis that suits a table, sharing one design and one set of folds."""

from typing import Any, Unpack

from modelsel.evaluation.candidates import Methods, resolve
from modelsel.evaluation.compare import compare_on
from modelsel.evaluation.stability import stability_on
from modelsel.study.options import Shared
from modelsel.study.preparing import prepare
from modelsel.study.result import Result

RESAMPLES = 50


def analyse(data: Any, response: Any = None, *, methods: Methods = None, **shared: Unpack[Shared]) -> list[Result[Any]]:
    """The comparison first, then each method's own result, then the stability of the best method that selects."""
    resolve(methods)
    comparison = compare_on(prepare(data, response, shared), methods)
    finished = [name for name, found in comparison.assessments.items() if not found.failures]
    results = [comparison, *(comparison.result(name) for name in finished if name not in ("mean", "ols"))]
    ranked = [comparison.recommended, *comparison.table["method"]]
    selecting = [
        name for name in ranked if name in finished and name != "mean" and comparison.selectors[name].selects_terms
    ]
    if selecting and not comparison.study.rows.is_sample:
        results.append(stability_on(comparison.study, comparison.selectors[selecting[0]], RESAMPLES))
    return results
