"""Set published figures beside computed ones. A published figure is only ever compared with, never used."""

from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

import pandas as pd

import modelsel as ms
from modelsel.report import Note, Paragraph, Section, Table

NO_DATA = "needs the course files"
NOT_REDONE = "not recomputed"


@dataclass(frozen=True)
class Check:
    """`source` is "write-up" for a figure that the assignment prints, and "reference" for one worked out apart."""

    assignment: str
    figure: str
    published: float | str
    computed: float | str | None
    status: str
    source: str


@dataclass
class Ledger:
    assignment: str
    checks: list[Check] = field(default_factory=list)
    _answers: list[tuple[str, str, str, str, str]] = field(default_factory=list)
    _shown: list[tuple[str, str]] = field(default_factory=list)

    def check(
        self, figure: str, printed: str, computed: float | str | None, *, within: float = 0, reference: bool = False
    ) -> str:
        """Compare to the printed digits, or `within` a wider distance; return the computed value in those digits."""
        published: float | str = printed
        if computed is None or isinstance(computed, str):
            shown, agrees = computed or NO_DATA, computed == printed
        else:
            places = -int(Decimal(printed).as_tuple().exponent)
            published, computed = float(printed), float(computed)
            mantissa = printed.partition("e")[0].partition(".")[2]
            shown = f"{computed:.{len(mantissa)}e}" if "e" in printed else f"{computed:.{places}f}"
            agrees = abs(computed - published) <= max(0.5 * 10.0**-places, within)
        status = "needs-data" if computed is None else "match" if agrees else "differs"
        source = "reference" if reference else "write-up"
        self.checks.append(Check(self.assignment, figure, published, computed, status, source))
        self._shown.append((printed, shown))
        return shown

    def answer(self, question: str, published: str, recomputed: str, right: str, why: str) -> None:
        self._answers.append((question, published, recomputed, right, why))

    def summary(self) -> Section:
        statuses = [check.status for check in self.checks]
        matching, checked = statuses.count("match"), len(statuses) - statuses.count("needs-data")
        share = f"All {checked}" if matching == checked else f"Only {matching} of the {checked}"
        blocks: list[Paragraph | Note | Table] = [Paragraph(f"{share} figures that were recomputed match.", lead=True)]
        if differing := [check.figure for check in self.checks if check.status == "differs"]:
            text = f"These differ, so the comments below may not hold for this data: {'; '.join(differing)}."
            blocks.append(Note(text))
        if waiting := statuses.count("needs-data"):
            text = f"{waiting} more need the course's own files: modelsel reproduce {self.assignment} --data DIR"
            blocks.append(Note(text))
        columns = ["Question", "As published", "By the same recipe", "The right answer", "Why"]
        blocks.append(Table(pd.DataFrame(self._answers, columns=columns), "The answers, side by side"))
        rows = [(c.figure, c.source, *shown, c.status) for c, shown in zip(self.checks, self._shown, strict=True)]
        every = pd.DataFrame(rows, columns=["Figure", "Source", "Printed", "Computed", "Status"])
        remark = "A reference figure is not in the write-up; it was worked out apart from this program. "
        remark += "A match may differ in its last digits where the write-up's own arithmetic lost them."
        return Section("Answers", [*blocks, Table(every, "Every check", folded=True, remark=remark)])


def read(folder: Path | None, file: str, bundled: str) -> pd.DataFrame:
    return ms.read_table(folder / file) if folder and (folder / file).is_file() else ms.load_dataset(bundled)
