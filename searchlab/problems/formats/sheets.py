"""Workbooks of Excel and LibreOffice."""

from pathlib import Path

from searchlab.errors import InputError
from searchlab.problems.formats.files import composed


def is_workbook(path: Path) -> bool:
    """Whether the file has the suffix of a workbook."""
    return path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods")


def read(path: Path) -> dict[str, list[tuple[int, list[str]]]]:
    """For each sheet, its rows of text with their numbers."""
    import python_calamine

    try:
        book = python_calamine.CalamineWorkbook.from_path(str(path))
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names
        ]
    except (python_calamine.CalamineError, OSError) as error:
        raise InputError(f"{path} cannot be read as a workbook: {error}") from None
    return {
        sheet.name: [
            (number, list(map(_text, row)))
            for number, row in enumerate(sheet.to_python(), sheet.start[0] + 1)
        ]
        for sheet in sheets
        if sheet.start
    }


def _text(cell: object) -> str:
    """A sheet stores the node 7 as 7.0."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else composed(str(cell))
