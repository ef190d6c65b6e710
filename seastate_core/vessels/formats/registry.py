"""Reading a RAO file of any format, by its suffix."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from seastate_core.errors import InputError
from seastate_core.vessels.formats.options import TableOptions
from seastate_core.vessels.long_waves import check_long_waves
from seastate_core.vessels.table import ResponseTable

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


def read_table(path: Path, options: TableOptions = _NO_OPTIONS, *, roll_damping: float | None = None) -> ResponseTable:
    """The responses in a RAO file, or in a folder of matrices, checked against their long-wave limits.

    `roll_damping` is a share of critical damping, for files that hold coefficients instead of motions.
    """
    if not path.exists():
        raise InputError(f"{path}: no such file. Check the path.")
    module = "matrices" if path.is_dir() else SUFFIXES.get(path.suffix.lower())
    if module is None:
        raise InputError(f"{path}: is not a known kind of RAO file. Give one of {', '.join(SUFFIXES)}.")
    reader: Callable[..., ResponseTable] = getattr(import_module(f"{__package__}.{module}"), f"read_{module}")
    if module == "capytaine":
        given = {key for key in TableOptions.model_fields if getattr(options, key) is not None}
        if unused := sorted(given - {"depth", "long_wave_check"}):
            raise InputError(f"{path}: Capytaine's conventions are fixed. Drop {', '.join(unused)}.")
        table = reader(path, roll_damping=roll_damping)
        table = replace(table, depth=options.depth or table.depth)
    else:
        table = reader(path, options)
    if options.long_wave_check is not False:
        check_long_waves(table, path)
    return table
