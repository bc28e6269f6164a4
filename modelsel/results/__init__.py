"""What an analysis returns: the result, its diagnostics and standard errors, and the bridge to statsmodels."""

# ruff: noqa: F401
from modelsel.results.fitted import from_choice
from modelsel.results.presented import Excerpt, Presented
from modelsel.results.result import MOST_EXCERPT_ROWS, Result, is_constant, terms_phrase, with_ratios
from modelsel.results.standard_errors import KINDS, LEVEL, StandardErrors
