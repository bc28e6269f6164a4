"""Which candidate to recommend: the simplest that costs next to nothing."""

from collections.abc import Mapping

from modelsel.evaluation.assessment import Assessment
from modelsel.study.candidate import Candidate

# The share of the best score that a simpler model may give up.
PRICE_OF_SIMPLICITY = 0.03
# Rows times the out-of-fold R² of the best candidate. On pure noise it passes this about one time in eight.
SIGNAL = 2.0


def recommend(candidates: Mapping[str, Candidate], scored: Mapping[str, Assessment], best: str) -> str:
    """A straight line before another form, then fewest terms, then least error; ties go to the earlier candidate."""
    leader = scored[best]
    if "mean" in scored and (len(scored) == 1 or not len(leader.observed) * leader.r2 > SIGNAL):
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
