"""`--preprocess`: give any method the treatments of spectra, as named or as its own tuning score prefers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import isclose

from modelsel.design import FEWEST_CHANNELS, Channels, Encoder, Treat, find_channels
from modelsel.notes import Note
from modelsel.numerics.treatments import Treatments, default_window
from modelsel.resampling import Rows
from modelsel.study.choice import Choice

# Normalising last keeps the baseline out of the scale that is divided out.
USUAL: tuple[Treatments, ...] = tuple(
    tuple(names.split())
    for names in ("", "smooth", "detrend", "snv", "msc", "smooth snv", "d1", "d2", "d1 snv", "d2 snv")
)
NEEDS_CHANNELS = (
    f"needs spectra: {FEWEST_CHANNELS} or more numeric predictors in order along an axis, such as Channel1 to "
    "Channel100, each much like its neighbours"
)
_WORDS = {
    "snv": "the standard normal variate",
    "msc": "a multiplicative scatter correction",
    "detrend": "the residuals from a straight baseline",
    "smooth": "a Savitzky–Golay smooth",
    "d1": "the first derivative",
    "d2": "the second derivative",
}


def ordered_channels(rows: Rows) -> Channels | None:
    """None unless the data show that there are some, or `--preprocess` has taken them for such."""
    channels = find_channels(rows.design.encoder)
    vouched = len(rows.treatments) > 1 or treatment_of(rows.design.encoder) is not None
    return channels if channels is not None and (vouched or channels.are_ordered(rows.totals)) else None


def best_treated(choose: Callable[[Rows], Choice], rows: Rows) -> Rows:
    """The rows under the one of their `treatments` with which `choose` scores best."""
    return min((treated(rows, each) for each in rows.treatments), key=partial(_tuning_loss, choose))


def _tuning_loss(choose: Callable[[Rows], Choice], rows: Rows) -> float:
    """A training error would favour whichever treatment overfits most, so it is never used as it stands."""
    choice = choose(rows)
    if choice.estimate:  # generalised cross-validation
        return choice.tuning_loss / max(1 - (len(choice.estimate.basis) + 1) / len(rows.index), 1e-9) ** 2
    if not isclose(choice.tuning_loss, choice.mean_loss(choice.rows.design, rows.index)):
        return choice.tuning_loss
    rows = rows.for_assessment()
    fits = enumerate(choose(rows.training(number)) for number in range(len(rows.folds.splits)))
    return sum(rows.fold(n).test.weight * fit.mean_loss(fit.rows.design, rows.test_index(n)) for n, fit in fits)


def treated(rows: Rows, treatments: Treatments) -> Rows:
    """The rows under these treatments, which leave none to choose."""
    rows = replace(rows, treatments=((),))
    return rows.encoded_by(with_treatments(rows.design.encoder, treatments)) if treatments else rows


def with_treatments(encoder: Encoder, treatments: Treatments) -> Encoder:
    channels = find_channels(encoder)
    assert channels is not None
    step = Treat(channels.names, treatments, default_window(len(channels.names)))
    return replace(encoder, steps=[*encoder.steps, step]) if treatments else encoder


def treatment_of(encoder: Encoder) -> Treat | None:
    return next((step for step in encoder.steps if isinstance(step, Treat)), None)


def described(treatments: Sequence[str]) -> str:
    return ", then ".join(f"{_WORDS[name]} ({name})" for name in treatments)


def treatment_notes(treatments: Sequence[str], asked: str) -> list[Note]:
    tuned = "Tuning chose to take" if asked == "auto" else "The model takes"
    if treatments:
        text = f"{tuned} {described(treatments)} of each spectrum. Coefficients refer to the treated channels."
        return [Note("preprocess", text)]
    return [Note("preprocess", "Tuning chose to leave the spectra as they are.")] if asked == "auto" else []
