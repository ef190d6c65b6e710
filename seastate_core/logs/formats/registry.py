"""Reading a log of any format, by how it starts or else by its suffix."""

import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from seastate_core.errors import InputError
from seastate_core.logs.options import LogOptions
from seastate_core.logs.samples import Samples
from seastate_core.storage.opening import head_of, is_gzip

_WORKBOOK = rb"(?s)\A(\xd0\xcf\x11\xe0|PK\x03\x04.{26}(\[Content_|xl/|docProps|_rels))"
_NMEA = rb"\$[A-Z]{4,5},[^\n$]{0,200}\*[0-9A-Fa-f]{2}|\$(PRDID|PASHR|PSXN|..XDR),"
_TSS1 = rb":[0-9A-F]{6} [ +-]\d{4}[A-Za-z? ][ +-]\d{4}"
# The module of each format, its suffixes, and a pattern for the file's first bytes. Anything else is delimited text.
FORMATS: dict[str, tuple[tuple[str, ...], bytes]] = {
    "parquet": ((".parquet", ".pq"), rb"\APAR1"),
    "netcdf": ((".nc", ".nc4", ".cdf"), rb"\A(CDF[\x01\x02\x05]|\x89HDF)"),
    "spreadsheet": ((".xlsx", ".xlsm", ".xls", ".ods"), _WORKBOOK),
    "phone": ((".zip",), rb"\A(PK\x03\x04|[^\n]{0,20}(?i:seconds_elapsed\W{1,4}[xz]\W{1,4}y\W{1,4}[xz]))"),
    "ulog": ((".ulg",), rb"\AULog\x01\x12\x35"),
    "dataflash": ((), rb"\A\xa3\x95\x80"),
    "mavlink": ((".tlog",), rb"(?s)\A\x00[\x03-\x0e].{6}[\xfd\xfe]"),
    "nmea": ((".nmea",), _NMEA + b"|" + _TSS1),
    "spotter": ((), rb"\A[^\n]{0,80}outx\(mm\)"),
    "xsens": ((), rb"(?s)\A(\xef\xbb\xbf)?//.*[\r\n](Packet)?Counter\W"),
    "datawell": ((), rb"\A( *\d(, *-?\d+){3} *[\r\n]+){3}"),
}  # fmt: skip
_NOT_STREAMED = ("parquet", "netcdf", "spreadsheet", "phone", "ulog")


def _format(path: Path) -> str:
    if path.is_dir():
        return "phone"
    if not path.is_file():
        raise InputError(f"{path}: no such file. Check the path.")
    head, suffix = head_of(path), (path.with_suffix("") if is_gzip(path) else path).suffix.lower()
    by_suffix = (module for module, (suffixes, _) in FORMATS.items() if suffix in suffixes)
    by_content = (module for module, (_, pattern) in FORMATS.items() if re.search(pattern, head))
    module = next(by_suffix, None) or next(by_content, "delimited")
    if is_gzip(path) and module in _NOT_STREAMED:
        raise InputError(f"{path}: this kind of log cannot be read from inside a gzip file. Unpack it first.")
    return module


def read_samples(path: Path, options: LogOptions) -> Iterator[Samples]:
    """A log's samples, in batches."""
    try:
        module = _format(path)
        yield from getattr(import_module(f"{__package__}.{module}"), f"read_{module}")(path, options)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}.") from None
