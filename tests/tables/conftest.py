import openpyxl
import pytest

from modelsel.tables import read_table


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def read(write):
    return lambda text, **options: read_table(write(text), **options)


@pytest.fixture
def workbook(tmp_path):
    def workbook(*rows, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, cells in (sheets or {"Data": rows}).items():
            sheet = book.create_sheet(title)
            for row in cells:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return workbook
