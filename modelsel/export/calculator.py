"""A workbook that predicts: one sheet for a row that is typed, and one for many that are pasted."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from openpyxl import Workbook
from openpyxl.styles import PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from modelsel.design import DEFAULT_LEVEL, Predictor
from modelsel.errors import InputError
from modelsel.export.cells import BOLD, SHADED, new_workbook, saved, text_cell
from modelsel.export.formulas import ROW, Formulas
from modelsel.export.lowering import Lowered, with_numbered_groups
from modelsel.export.nodes import Node, apply, in_order, total
from modelsel.tables.columns.plan import FRACTION, Column

MOST_INPUTS, MOST_WORKING = 500, 10_000
MOST_FORMULAS, FEWEST_ROWS, MOST_ROWS = 60_000, 50, 1000
_TYPED = PatternFill("solid", fgColor="FFF8E1")


class _Cell(NamedTuple):
    """How a spreadsheet holds a kind of input. Its `reading` gives the model's value, `scale` times the cell's."""

    reading: str
    number_format: str = "General"
    unit: str = ""
    scale: float = 1.0


_TEXT = _Cell('{0}&""', "@")
_DATE = _Cell("{0}-25569", "yyyy-mm-dd", "a date")  # a spreadsheet counts days from the end of 1899
_DURATION = _Cell("ROUND({0}*86400,6)", "[h]:mm:ss", "hours:minutes:seconds", 86_400)
_PERCENT = _Cell("{0}*100", "0.0#%", "%", 100)
_FRACTION = _Cell("{0}+0", "0.0#%", "%")


def _cell_for(how: Column) -> _Cell:
    by_kind = {"text": _TEXT, "date": _DATE, "duration": _DURATION}
    return by_kind.get(how.kind) or {"%": _PERCENT, FRACTION: _FRACTION}.get(how.unit, _Cell("{0}+0", unit=how.unit))


def _levels(outputs: list[Node]) -> dict[str, list[Any]]:
    """Of each column that is looked up as it is, but for its gaps."""
    found: dict[str, list[Any]] = {}
    for node in (each for each in in_order(outputs) if each.operation == "lookup"):
        x = node.arguments[0]
        while x.operation == "if":
            x = x.arguments[2]
        if x.operation == "column":
            found.setdefault(x.constants[0], node.constants[0])
    return found


class _Calculator:
    def __init__(self, model: Predictor, book: Workbook) -> None:
        if len(model.inputs) > MOST_INPUTS:
            raise InputError(
                f"This model reads {len(model.inputs):,} columns, and a calculator takes at most {MOST_INPUTS}. Use "
                "modelsel predict, or a smaller model."
            )
        self.model, lowered, domain = model, Lowered(model), model.domain
        self.ends = dict(zip(domain.columns, zip(domain.low, domain.high, strict=True), strict=True)) if domain else {}
        beyond = [(lowered.given[name] < low) | (lowered.given[name] > high) for name, (low, high) in self.ends.items()]
        count = total([apply("if", apply("missing", each), 0, each) for each in beyond])
        self.outputs = lowered.outputs(DEFAULT_LEVEL) | {
            "note": apply("if", count > 0, "outside the training range", "")
        }
        self.levels, self.constants = _levels(list(self.outputs.values())), list[list[Any]]()
        self.book = book

    def _formulas(self, cells: list[str], first: int) -> tuple[list[str], Formulas]:
        formulas = Formulas(first, self.constants)
        readings = (
            f'IF({cell}&""="",NA(),{_cell_for(self.model.plan[name]).reading.format(cell)})'
            for name, cell in zip(self.model.inputs, cells, strict=True)
        )
        texts = formulas.write(list(self.outputs.values()), dict(zip(self.model.inputs, readings, strict=True)))
        if len(formulas.working) > MOST_WORKING:
            raise InputError(
                f"This model needs {len(formulas.working):,} cells for each row, and a sheet has room for "
                f"{MOST_WORKING:,}."
            )
        return [f'IFERROR({text},"")' for text in texts], formulas

    def _sheet(self, title: str, widths: list[int], working: Formulas) -> Any:
        sheet = self.book.create_sheet(title)
        for place, width in enumerate(widths, 1):
            sheet.column_dimensions[get_column_letter(place)].width = width
        last = working.first + max(len(working.working) - 1, 0)
        sheet.column_dimensions.group(get_column_letter(working.first), get_column_letter(last), hidden=True)
        return sheet

    def _value(self, sheet: Any, name: str, value: Any, is_typed: bool = False) -> Any:
        held = _cell_for(self.model.plan[name])
        cell = text_cell(sheet, value if isinstance(value, str) else "")
        if value is None:
            cell.value = None
        elif not isinstance(value, str):
            cell.value = datetime(1970, 1, 1) + timedelta(round(value)) if held is _DATE else value / held.scale
        cell.number_format = held.number_format
        if is_typed:
            cell.fill = _TYPED
        return cell

    def _start(self, name: str) -> Any:
        """A typical value, as far as a saved model knows one. A group starts as a new one."""
        fill, domain = self.model.encoder.fill, self.model.domain
        if name in self.levels:
            usual = fill.modes.get(name) if fill else None
            return (usual or self.levels[name][0]) if name in self.model.encoder.inputs else None
        if domain is None or name not in self.ends:
            return None
        low, high = self.ends[name]
        middle = domain.cloud.centre[domain.columns.index(name)] if domain.cloud else (low + high) / 2
        return round(middle) if low % 1 == high % 1 == 0 else float(f"{middle:.4g}")

    def _offer_levels(self, sheet: Any, formulas: Formulas, places: list[str]) -> None:
        for name, place in zip(self.model.inputs, places, strict=True):
            if self.levels.get(name):
                choices = DataValidation(
                    "list", formula1=formulas.ranges(self.levels[name])[0], allow_blank=True, sqref=place
                )
                sheet.data_validations.append(choices)

    def add_form(self) -> None:
        model, first = self.model, len(self.outputs) + 6
        cells = [f"B{first + place}" for place in range(len(model.inputs))]
        texts, formulas = self._formulas(cells, 6)
        sheet = self._sheet("Calculator", [34, 26, 16, 16, 22], formulas)
        self._offer_levels(sheet, formulas, cells)
        title = _headings(sheet, f"Predicted {model.family.predicted(model.response)}", "", "", "")
        sheet.append([*title, None, *(f"={text}".replace(ROW, "1") for text in formulas.working)])
        sheet.append(
            [
                text_cell(
                    sheet,
                    "Type in the yellow cells. An empty answer means a gap or a level that the model cannot take.",
                )
            ]
        )
        sheet.append([text_cell(sheet, "lower and upper are a 95% prediction interval.")] * ("lower" in self.outputs))
        for name, text in zip(self.outputs, texts, strict=True):
            sheet.append([*_headings(sheet, name), f"={text}".replace(ROW, "1")])
        sheet.append([])
        sheet.append(_headings(sheet, "Column", "Value", "Least seen", "Greatest seen", "Unit"))
        for name in model.inputs:
            ends = [self._value(sheet, name, float(end)) for end in self.ends.get(name, ())] or [None, None]
            unit = text_cell(sheet, _cell_for(model.plan[name]).unit)
            sheet.append([text_cell(sheet, name), self._value(sheet, name, self._start(name), True), *ends, unit])

    def add_rows(self) -> None:
        inputs, headings = self.model.inputs, [*self.model.inputs, *self.outputs]
        letters = [get_column_letter(place) for place in range(1, len(inputs) + 1)]
        texts, formulas = self._formulas([letter + ROW for letter in letters], len(headings) + 1)
        sheet = self._sheet("Rows", [min(max(len(name), 10) + 3, 40) for name in headings], formulas)
        count = min(max(MOST_FORMULAS // (len(formulas.working) + 1), FEWEST_ROWS), MOST_ROWS)
        self._offer_levels(sheet, formulas, [f"{letter}2:{letter}{count + 1}" for letter in letters])
        sheet.freeze_panes = "A2"
        sheet.append(_headings(sheet, *headings))
        shown = [f'IF(COUNTA(A{ROW}:{letters[-1]}{ROW})=0,"",{text})' for text in texts] if inputs else texts
        for row in range(2, count + 2):
            blanks = (self._value(sheet, name, None, True) for name in inputs)
            sheet.append([*blanks, *(f"={text}".replace(ROW, str(row)) for text in (*shown, *formulas.working))])

    def add_constants(self) -> None:
        sheet = self.book.create_sheet("Model")
        for row in self.constants:
            sheet.append([text_cell(sheet, value) if isinstance(value, str) else value for value in row])


def _headings(sheet: Any, *texts: str) -> list[Any]:
    cells = [text_cell(sheet, text) for text in texts]
    for cell in cells:
        cell.font, cell.fill = BOLD, SHADED
    return cells


def calculator_bytes(model: Predictor) -> bytes:
    with new_workbook() as book:
        calculator = _Calculator(with_numbered_groups(model), book)
        calculator.add_form()
        calculator.add_rows()
        calculator.add_constants()
        return saved(book)
