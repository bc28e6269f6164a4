"""The list of selectors, and which of them suit a table."""

from collections.abc import Mapping, Sequence
from typing import Any

from modelsel.errors import InputError
from modelsel.methods.baselines import FullLeastSquares, Mean
from modelsel.methods.components import PartialLeastSquares, PrincipalComponents
from modelsel.methods.degree.sweep import DegreeSweep, is_sweepable
from modelsel.methods.external import External
from modelsel.methods.penalised.elastic_net import ElasticNet, Lasso, Ridge
from modelsel.methods.penalised.lasso_variants import AdaptiveLasso, RelaxedLasso
from modelsel.methods.stepwise import Stepwise
from modelsel.methods.subset import BestSubset
from modelsel.phrases import listed
from modelsel.study.result import Result
from modelsel.study.selector import Selector
from modelsel.study.study import Study

# Among methods that are equally good and equally large, the earlier is the plainer.
METHODS: dict[str, Selector] = {
    selector.name: selector
    for selector in (
        Mean(),
        FullLeastSquares(),
        DegreeSweep(),
        Stepwise(),
        BestSubset(),
        Ridge(),
        Lasso(),
        ElasticNet(),
        RelaxedLasso(),
        AdaptiveLasso(),
        PartialLeastSquares(),
        PrincipalComponents(),
    )
}
ALIASES = {selector.function: name for name, selector in METHODS.items() if selector.function != "compare"}

Methods = str | Sequence[Any] | Mapping[str, Any] | None


def suitable(study: Study) -> tuple[list[Selector], list[str]]:
    """The default methods for this table, and notes on any left out for their cost."""
    summary = study.rows.summary
    if summary.width == 1:
        names = ["degree"] if is_sweepable(study.design) and len(set(study.design.x[:200_000, 0])) > 2 else ["stepwise"]
        return [METHODS[name] for name in names], []
    work = min(summary.count, summary.width) ** 2 * summary.width
    slow = [name for name, limit in (("stepwise", 5e8), ("subset", 3e7)) if work > limit]
    notes = [f"Left out as slow at this size: {listed(slow)}. Name them in --methods to run them."] if slow else []
    return [selector for name, selector in METHODS.items() if name not in ("degree", *slow)], notes


def resolve(methods: Methods) -> list[Selector]:
    """Selectors from names, results (whose settings are reused) or scikit-learn regressors, labelled or not."""
    if isinstance(methods, str):
        methods = [name.strip() for name in methods.split(",") if name.strip()]
    labelled = methods.items() if isinstance(methods, Mapping) else ((None, method) for method in methods or ())
    selectors = [_selector(*(m if isinstance(m, tuple) else (label, m))) for label, m in labelled]
    selectors = list(dict.fromkeys(selectors))
    names = [selector.name for selector in selectors]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise InputError(f"Two methods are called {repeated[0]!r}. Pass regressors as a dict of label to regressor.")
    return selectors


def _selector(label: str | None, method: Any) -> Selector:
    if isinstance(method, Result):
        return method.selector.for_resampling()
    if hasattr(method, "fit") and hasattr(method, "predict"):
        name = label or type(method).__name__
        if name in METHODS:
            raise InputError(f"The label {name!r} belongs to one of modelsel's own methods. Choose another.")
        return External(name, method)
    if isinstance(method, str) and (name := ALIASES.get(method.lower(), method.lower())) in METHODS:
        return METHODS[name]
    raise InputError(f"There is no method {method!r}. The methods are {', '.join(METHODS)}.")
