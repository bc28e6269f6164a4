"""The report that users build, add to and write."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from modelsel.errors import InputError
from modelsel.files import write_atomically
from modelsel.phrases import counted
from modelsel.report import checks
from modelsel.report.blocks import Answer, Section, paragraphs
from modelsel.report.checks import Check
from modelsel.report.journal import write_paper_table
from modelsel.report.outline import Item, as_an_answer, default_title, outline, plot, subtitle
from modelsel.report.page import Templates, write_page
from modelsel.report.sections import validation
from modelsel.resampling import one_blas_thread
from modelsel.results import Result
from modelsel.scoring.validation import Validation


class Report:
    """Any results and sections, as one self-contained page or one workbook.

    Parameters
    ----------
    title : str, optional
    text : str, optional
        A plain-text introduction, with paragraphs at its blank lines.
    templates : str or path, optional
        A folder whose files replace our templates of the same name.
    command : str, optional
        The shell command to record. Without it, each result's Python call is shown.
    markdown : bool, default False
        Read each `text` as Markdown. Raw HTML in it stays text.
    """

    plot, write_coef_table = staticmethod(plot), staticmethod(write_paper_table)

    def __init__(
        self,
        title: str | None = None,
        text: str | None = None,
        *,
        templates: str | os.PathLike[str] | None = None,
        command: str | None = None,
        markdown: bool = False,
    ) -> None:
        self.title, self.text, self.command = title, text, command
        self.markdown = markdown
        self.items: list[Item] = []
        self.checks: list[Check] = []
        self._templates = Templates(templates)

    @classmethod
    def of_validation(cls, found: Validation, title: str | None = None) -> Self:
        return cls(title or f"Does the model for {found.model.response} still hold?").add(validation.sections(found))

    def add(self, *items: Item | Iterable[Item], heading: str | None = None, text: str | None = None) -> Self:
        """Add results or sections, which appear in this order.

        Parameters
        ----------
        *items : Result, Section or list of them
        heading, text : str, optional
            With either, the items make one answer, which opens with these.

        Returns
        -------
        Report
        """
        given = _flat(items)
        if heading is None and text is None:
            self.items += given
            return self
        blocks = paragraphs(text, self.markdown)
        for item in given:
            blocks += item.blocks if isinstance(item, Section) else as_an_answer(item)
        results = _results_in(given)
        self.items.append(Answer(heading or (results[0].title if results else ""), blocks, results))
        return self

    def check(self, figure: str, published: Any, computed: Any, *, within: float = 0, reference: bool = False) -> Check:
        """Set a published figure beside a computed one, to its printed digits. The page counts the matches.

        Parameters
        ----------
        figure : str
            What it is.
        published : str, number or list
            Give text, such as "0.250", to keep its last zeros.
        computed : number, str, list or None
            None stands for a figure that needs other data. A list of names may be in any order.
        within : float, default 0
            A wider distance to allow.
        reference : bool, default False
            Whether the figure was worked out apart, and not published.

        Returns
        -------
        Check
            True if they match.
        """
        self.checks.append(Check.of(figure, published, computed, within, "reference" if reference else "write-up"))
        return self.checks[-1]

    def add_text(self, text: str, heading: str | None = None) -> Self:
        """Add plain text.

        Parameters
        ----------
        text : str
        heading : str, optional
            Makes it a section of its own.

        Returns
        -------
        Report
        """
        return self.add(Section(heading or "", paragraphs(text, self.markdown)))

    @property
    def results(self) -> list[Result[Any]]:
        """Every result, whether it was added itself or inside a section."""
        return _results_in(self.items)

    def to_html(self) -> str:
        """Make the page.

        Returns
        -------
        str
        """
        return self._render(whole=True)

    def write(self, path: str | os.PathLike[str]) -> Path:
        """Write the page to a file.

        Parameters
        ----------
        path : str or path

        Returns
        -------
        pathlib.Path
        """
        return write_atomically(path, self.to_html().encode())

    def write_xlsx(self, path: str | os.PathLike[str]) -> Path:
        """Write every table to a sheet of its own, after a sheet of notes and provenance.

        Parameters
        ----------
        path : str or path

        Returns
        -------
        pathlib.Path
        """
        from modelsel.report.workbook import workbook_bytes

        return write_atomically(
            path, workbook_bytes(self._title, self.text, [*self._checked, *self.items], self.results, self.command)
        )

    def __repr__(self) -> str:
        return f"<Report: {self._title}, with {counted(len(self.items), 'item')}>"

    def _repr_html_(self) -> str:
        return self._render(whole=False)

    @property
    def _checked(self) -> list[Section]:
        return [Section("Checks", checks.blocks(self.checks))] if self.checks else []

    @property
    def _title(self) -> str:
        return self.title or default_title(self.results)

    def _render(self, whole: bool) -> str:
        # On small matrices BLAS's threads cost more than the drawing does, and they could change a last digit.
        with one_blas_thread():
            sections = [*self._checked, *outline(self.items, self.results, self.command)]
        jobs = self.results[0].summary.data.jobs if self.results else 1
        return write_page(
            self._templates,
            self._title,
            subtitle(self.items),
            paragraphs(self.text, self.markdown),
            sections,
            whole,
            jobs,
        )


def _flat(items: Iterable[Any]) -> list[Item]:
    found = []
    for item in items:
        if isinstance(item, Result | Section):
            found.append(item)
        elif isinstance(item, list | tuple):
            found += _flat(item)
        else:
            raise InputError(
                f"A report takes results and sections, not a {type(item).__name__}. For text, use add_text."
            )
    return found


def _results_in(items: Iterable[Item]) -> list[Result[Any]]:
    return list(dict.fromkeys(r for item in items for r in (item.results if isinstance(item, Section) else [item])))
