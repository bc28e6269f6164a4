"""Which candidate to recommend: the simplest that costs next to nothing."""

from collections.abc import Mapping
from math import log

from modelsel.scoring.assessment import Assessment
from modelsel.study.candidate import Candidate

# The share of the best score that a simpler model may give up.
PRICE_OF_SIMPLICITY = 0.03


def chance_gain(columns: int) -> float:
    """Rows times the best out-of-fold R², as pure noise reaches it about one time in ten. Among more columns chance
    finds a better one, as in the risk inflation criterion's 2·log p, up to a point, as the folds redo the search."""
    return min(max(2 * log(columns), 2.0), 6.0)


def recommend(candidates: Mapping[str, Candidate], scored: Mapping[str, Assessment], best: str, columns: int) -> str:
    """A straight line before another form, then fewest terms, then least error; ties go to the earlier candidate."""
    leader = scored[best]
    if "mean" in scored and (len(scored) == 1 or not len(leader.observed) * leader.r2 > chance_gain(columns)):
        return "mean"
    rounding = 1e-9 * leader.baseline or 1e-300
    # Where the signal is weak, a small share of the error can be all that the best has gained.
    price = min(PRICE_OF_SIMPLICITY * leader.score, abs(leader.baseline - leader.score) / 2)

    def is_alike(found: Assessment) -> bool:
        close = found.difference_from(leader)[1] <= 0 and found.score <= leader.score + price
        return close or found.score <= leader.score + rounding

    def complexity(name: str) -> tuple[bool, float, int]:
        found = scored[name]
        return not candidates[name].is_straight, found.size, round((found.score - leader.score) / rounding)

    return min((name for name, found in scored.items() if name != "mean" and is_alike(found)), key=complexity)
