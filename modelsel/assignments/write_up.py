"""What the assignments share: a report with a table of answers, and their data."""

from pathlib import Path

import pandas as pd

import modelsel as ms
from modelsel.report import Section, Table

NOT_REDONE = "not recomputed"


class WriteUp(ms.Report):
    def __init__(self, title: str, command: str) -> None:
        super().__init__(title, command=command)
        self._answers: list[list[str]] = []

    def answer(self, question: str, published: str, recomputed: object, right: object, why: str) -> None:
        self._answers.append([question, published, str(recomputed), str(right), why])

    def answers(self) -> Section:
        columns = ["Question", "As published", "By the same recipe", "The right answer", "Why"]
        return Section("Answers", [Table(pd.DataFrame(self._answers, columns=columns), "The answers, side by side")])


def read(folder: Path | None, file: str, bundled: str) -> pd.DataFrame:
    return ms.read_table(folder / file) if folder and (folder / file).is_file() else ms.load_dataset(bundled)
