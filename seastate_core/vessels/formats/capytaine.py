"""Capytaine's NetCDF export, which holds forces and coefficients instead of motions."""

from dataclasses import replace
from pathlib import Path

from seastate_core.errors import InputError
from seastate_core.storage.reading import read_netcdf, readable_as, require_file
from seastate_core.vessels.formats.options import MOST_BYTES, TableOptions
from seastate_core.vessels.tables.motion_equation import table_from_dataset
from seastate_core.vessels.tables.table import ResponseTable

_MOST_VALUES = 25_000_000


def read_capytaine(path: Path, options: TableOptions, *, roll_damping: float | None) -> ResponseTable:
    """`roll_damping` is the viscous damping ratio, which Capytaine leaves out."""
    given = {key for key in TableOptions.model_fields if getattr(options, key) is not None}
    if unused := sorted(given - {"depth", "fore_aft_symmetry", "long_wave_check"}):
        raise InputError(f"{path}: Capytaine's conventions are fixed. Drop {', '.join(unused)}.")
    require_file(path, most_bytes=MOST_BYTES)
    with readable_as("Capytaine's NetCDF", path, "Write it again with capytaine.export_dataset."):
        table = table_from_dataset(
            read_netcdf(path, most_values=_MOST_VALUES),
            roll_damping=roll_damping,
            place=path,
            fore_aft_symmetry=bool(options.fore_aft_symmetry),
        )
    return replace(table, depth=options.depth or table.depth)
