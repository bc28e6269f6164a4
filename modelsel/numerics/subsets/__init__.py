"""Searches over terms: greedy, exhaustive and local."""

# ruff: noqa: F401
from modelsel.numerics.subsets.criteria import Criterion, GlmCriterion, fixed_variance_aic
from modelsel.numerics.subsets.incumbents import Budget, Subsets
from modelsel.numerics.subsets.stepwise import (
    Visit,
    Walk,
    greedy_sequence,
    step,
    step_by_p,
    supports_full_start,
    tested,
)
from modelsel.numerics.subsets.terms import TermStructure
