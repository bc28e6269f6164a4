"""A note is data: a code for its kind, its facts, and who needs it."""

from typing import Any, Self

# The kinds that change what anyone may conclude. The rest are for the analyst.
FOR_READERS = {
    "leak",
    "wild",
    "far-response",
    "left-out-rows",
    "doubtful-gain",
    "separation",
    "copied-test-rows",
    "deciding-rows",
    "two-directions",
    "near-copies",
}


class Note(str):
    """As a string it has the analyst's words, which the terminal and JSON use. A page words a reader's note again,
    from its `facts`."""

    code: str
    facts: dict[str, Any]

    def __new__(cls, code: str, text: str, **facts: Any) -> Self:
        note = super().__new__(cls, text)
        note.code, note.facts = code, facts
        return note

    def __getnewargs__(self) -> Any:
        return self.code, str(self)

    @property
    def audience(self) -> str:
        return "reader" if self.code in FOR_READERS else "analyst"
