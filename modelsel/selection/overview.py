"""Every analysis that suits a table, sharing one design and one set of folds."""

from typing import Any, Unpack

from modelsel.selection.compare import compare_on
from modelsel.selection.methods import Methods, resolve
from modelsel.selection.options import Shared
from modelsel.selection.preparing import prepare
from modelsel.selection.result import Result
from modelsel.selection.stability import stability_on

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
