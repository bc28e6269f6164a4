"""What a response's family asks of the rows."""

from modelsel.design import Design
from modelsel.phrases import counted

# An inner fold of an outer fold then still trains on two rows of each class.
FEWEST_OF_A_CLASS = 4


def too_few_of_a_class(design: Design, asked: int | str | None) -> str | None:
    """Why the rarest class rules out the folds that were `asked` for, if it does."""
    counts = design.family.class_counts(design.y)
    kind = min(counts, key=counts.__getitem__, default=None)
    needed = FEWEST_OF_A_CLASS if asked is None or isinstance(asked, str) else asked
    if kind is None or counts[kind] >= needed:
        return None
    advice = f"Use --folds {counts[kind]}, or more rows." if counts[kind] > 1 else "More such rows are needed."
    return (
        f"{design.response.label} {kind} in only {counted(counts[kind], 'training row')}: too few for "
        f"{needed} folds, which need one each. {advice}"
    )


def folds_for_classes(design: Design, asked: int | str | None, default: int) -> int:
    """The default number of folds, lowered until each can hold a row of the rarest class."""
    default = design.family.most_folds(len(design), asked, default)
    return max(min([default, *design.family.class_counts(design.y).values()]), 2)
