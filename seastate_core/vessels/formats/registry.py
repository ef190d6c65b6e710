"""Reading a RAO file of any format, by its suffix."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from seastate_core.errors import InputError
from seastate_core.storage.reading import DataFile
from seastate_core.vessels.formats.options import MOST_BYTES, TableOptions

if TYPE_CHECKING:
    from seastate_core.vessels.tables.table import ResponseTable

# The module of each format. Its `read_<module>` takes a path and the options.
SUFFIXES = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), "delimited"),
    ".4": "wamit",
    ".re1": "veres",
    **dict.fromkeys((".yml", ".yaml"), "orcaflex"),
    ".lis": "aqwa",
    ".nc": "capytaine",
}
_NO_OPTIONS = TableOptions()


class RaoFile(DataFile):
    most_bytes = MOST_BYTES

    @staticmethod
    def parts(path: Path) -> list[Path]:
        from seastate_core.vessels.formats import matrices, wamit

        if path.suffix == ".4":
            return [path, *wamit.companions(path)]
        return matrices.companions(path) or [path]


def read_table(
    path: Path, options: TableOptions = _NO_OPTIONS, *, roll_damping: float | None = None
) -> "ResponseTable":
    """The responses in a RAO file, or in a folder of matrices, checked against their long-wave limits.

    `roll_damping` is a share of critical damping, for files that hold coefficients instead of motions.
    """
    # Describing a vessel needs neither NumPy nor Numba.
    import numpy as np

    from seastate_core.vessels.tables.long_waves import check_long_waves, require_long_waves

    module = "matrices" if path.is_dir() else SUFFIXES.get(path.suffix.lower())
    if module is None:
        raise InputError(
            f"{path}: is not a known kind of RAO file. Give one of {', '.join(SUFFIXES)}. Save a workbook as CSV."
        )
    reader: Callable[..., ResponseTable] = getattr(import_module(f"{__package__}.{module}"), f"read_{module}")
    # Absurd numbers overflow on their way to `make_table`, which refuses them.
    with np.errstate(all="ignore"):
        table = reader(path, options, roll_damping=roll_damping) if module == "capytaine" else reader(path, options)
        if options.long_wave_check is not False:
            check_long_waves(table, path)
            require_long_waves(table, path)
    return table
