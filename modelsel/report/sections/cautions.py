"""The notes that a reader with no statistics needs, each with what follows from it."""

from collections.abc import Callable
from typing import Any

from modelsel.phrases import counted, listed
from modelsel.report.sections.concerns import concerns_of
from modelsel.results import Result


def _leak(columns: list[str], **_: Any) -> str:
    they, verb = ("they are", "give") if len(columns) > 1 else ("it is", "gives")
    return (
        f"{listed(columns)} all but {verb} away the answer. Unless {they} known beforehand, the model will do far "
        "worse in use than this page says."
    )


def _wild(cells: str, is_mended: bool) -> str:
    if is_mended:
        return f"{cells} Such a value was set aside as a likely mistake, so the model says nothing of rows like that."
    return f"{cells} Such a value was used as it stands, so if it is a mistake, these figures are wrong too."


_WORDS: dict[str, Callable[..., str]] = {
    "leak": _leak,
    "doubtful-gain": lambda: "Its gain over using no model could be luck, so do not rely on it without more rows.",
    "near-copies": lambda said: said,
    "wild": _wild,
    "two-directions": lambda said: said,
    "far-response": lambda cells, error, **_: f"{cells} Such rows were kept, as more like them may come.{error}",
    "left-out-rows": lambda count, used: (
        f"Left out for missing values: {count:,} of {counted(count + used, 'row')}. If those differ from the rest, the "
        "model may not hold for them."
    ),
    "separation": lambda: (
        "Some kinds of row all had the same outcome. The model may be too sure of new rows like them, and the size of "
        "those effects is a guess."
    ),
    "copied-test-rows": lambda count: (
        f"Of the rows that it was tested on, it had already seen {count:,}. Expect it to do worse on new ones."
    ),
    "deciding-rows": lambda column, rows: (
        f"Just {counted(len(rows), 'row')} ({listed(rows, 5)}) can decide the sign of {column}'s effect. Check "
        "those before you rely on it."
    ),
}


def cautions(result: Result[Any]) -> list[str]:
    """The gravest first."""
    facts = {note.code: note.facts for note in result.summary.notes if note.audience == "reader"}
    chosen = result.model_result
    wording = dict(_WORDS)
    if "doubtful-gain" in facts and chosen.has_coefficients and any(one.holds for one in chosen.influences.largest):
        wording["doubtful-gain"] = lambda: (
            "Some columns clearly matter, but these rows leave its gain over the average in doubt."
        )
    said = [words(**facts[code]) for code, words in wording.items() if code in facts]
    return said + [concern.consequence for concern in concerns_of(result) if concern.consequence]
