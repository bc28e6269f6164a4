"""Print a journal's table as Markdown, LaTeX or Word."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from modelsel.errors import InputError

ROWS_ON_A_PAGE = 45
_CONTROLS = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_SHRUNK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
_GREEK = "alpha beta gamma delta epsilon eta theta kappa lambda mu pi rho sigma tau phi chi omega Delta"
_IN_LATEX = {
    **{letter: f"$\\{name}$" for letter, name in zip("αβγδεηθκλμπρστφχωΔ", _GREEK.split(), strict=True)},
    **{letter: "\\" + letter for letter in "&%$#_{}"},
    **{letter: f"${letter}$" for letter in "<>|"},
    **{letter: f"{{{letter}}}" for letter in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "−": "$-$",
    "×": r"$\times$",
    "²": "$^2$",
    "≤": r"$\le$",
    "≥": r"$\ge$",
}


@dataclass(frozen=True)
class PaperTable:
    """Rules part the `head`, the `body` and the `foot`, which are rows of text."""

    title: str
    head: list[list[str]]
    body: list[list[str]]
    foot: list[list[str]]
    note: str

    def mapped(self, change: Callable[[str], str]) -> "PaperTable":
        def clean(text: str) -> str:
            return change(_CONTROLS.sub(" ", text))

        head, body, foot = ([list(map(clean, row)) for row in part] for part in (self.head, self.body, self.foot))
        return PaperTable(clean(self.title), head, body, foot, clean(self.note))


def _markdown(table: PaperTable) -> bytes:
    table = table.mapped(lambda text: re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", text))
    heading = [" ".join(filter(None, column)) for column in zip(*table.head, strict=True)]
    rows = [heading, [":--", *["--:"] * (len(heading) - 1)], *table.body, *table.foot]
    lines = [f"Table: {table.title}", "", *(f"| {' | '.join(row)} |" for row in rows), "", f"Note. {table.note}", ""]
    return "\n".join(lines).encode()


def _latex(table: PaperTable) -> bytes:
    table = table.mapped(lambda text: text.translate(str.maketrans(_IN_LATEX)))
    head, body, foot = (
        "".join(" & ".join(row) + " \\\\\n" for row in part) for part in (table.head, table.body, table.foot)
    )
    columns, note = "l" + "r" * (len(table.head[0]) - 1), f"{{\\footnotesize {table.note}\\par}}\n"
    rules, caption = f"\\toprule\n{head}\\midrule\n{body}\\midrule\n{foot}\\bottomrule\n", f"\\caption{{{table.title}}}"
    if len(table.body) > ROWS_ON_A_PAGE:
        text = f"\\begin{{longtable}}{{{columns}}}\n{caption} \\\\\n{rules}\\end{{longtable}}\n{note}"
        return f"% Needs \\usepackage{{booktabs,longtable}}\n{text}".encode()
    text = f"\\centering\\small\n{caption}\n{_SHRUNK_TO_FIT}{{%\n"
    text += f"\\begin{{tabular}}{{{columns}}}\n{rules}\\end{{tabular}}}}\n"
    text += f"\\par\\smallskip\\raggedright\n{note}"
    return f"% Needs \\usepackage{{booktabs,graphicx}}\n\\begin{{table}}[ht]\n{text}\\end{{table}}\n".encode()


def _word(table: PaperTable) -> bytes:
    from docx import Document
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls
    from docx.shared import Pt

    table, document, content = table.mapped(str), Document(), BytesIO()
    document.core_properties.author, document.core_properties.comments = "modelsel", ""
    document.styles["Normal"].font.size, document.styles["Normal"].paragraph_format.space_after = Pt(9.5), Pt(2)
    document.add_paragraph().add_run(table.title).bold = True
    rows = [*table.head, *table.body, *table.foot]
    grid, ruled = document.add_table(0, len(rows[0])), {0, len(table.head), len(rows) - len(table.foot)}
    shares = [max(map(len, column)) + 3 for column in zip(*rows, strict=True)]
    for column, share in zip(grid.columns, shares, strict=True):
        column.width = Pt(432 * share / sum(shares))
    for number, row in enumerate(rows):
        sides = ["top"] * (number in ruled) + ["bottom"] * (number == len(rows) - 1)
        borders = "".join(f'<w:{side} w:val="single" w:sz="6"/>' for side in sides)
        for place, (cell, text) in enumerate(zip(grid.add_row().cells, row, strict=True)):
            cell.paragraphs[0].add_run(text).bold = number < len(table.head)
            cell.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT if place else WD_ALIGN_PARAGRAPH.LEFT
            cell._tc.get_or_add_tcPr().append(parse_xml(f"<w:tcBorders {nsdecls('w')}>{borders}</w:tcBorders>"))
    document.add_paragraph(table.note)
    document.save(content)
    return content.getvalue()


def printer_for(path: Path) -> Callable[[PaperTable], bytes]:
    printers = {".docx": _word, ".tex": _latex, ".md": _markdown}
    if path.suffix.lower() not in printers:
        raise InputError(
            f"A table of coefficients is written as .docx, .tex or .md, and {path.name} ends in none of these."
        )
    return printers[path.suffix.lower()]
