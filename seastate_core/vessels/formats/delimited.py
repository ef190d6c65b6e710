"""CSV files, in either of their two layouts."""

from pathlib import Path

from seastate_core.vessels.formats.matrices import read_matrices
from seastate_core.vessels.formats.options import TableOptions
from seastate_core.vessels.formats.plain import find_columns, read_plain
from seastate_core.vessels.formats.sheet import read_sheet
from seastate_core.vessels.tables.table import ResponseTable


def read_delimited(path: Path, options: TableOptions) -> ResponseTable:
    """A plain table if its columns have titles, else one of a set of matrices."""
    sheet = read_sheet(path)
    columns = find_columns(sheet)
    return read_plain(sheet, columns, options) if columns else read_matrices(path, options)
