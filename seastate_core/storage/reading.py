"""Reading users' files within stated limits, and referring to them from settings."""

import hashlib
import math
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field, ValidationInfo, model_validator

from seastate_core.errors import InputError
from seastate_core.settings import FORMAT_VERSION, Settings, check_format

if TYPE_CHECKING:
    import xarray as xr

MEGABYTE = 1_000_000
# Latin-1 takes any bytes, so a title in another code page does not keep a file's numbers from being read.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252", "latin_1"]


@contextmanager
def readable_as(what: str, place: object, mend: str = "Export it again.") -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    # A damaged file can make a library raise anything, and meshio exits.
    except (Exception, SystemExit) as error:
        cause = "".join(filter(str.isprintable, str(error)[:100]))
        raise InputError(
            f"{place}: cannot be read as {what}, and may be cut short or damaged ({cause}). {mend}"
        ) from None


def require_file(path: Path, *, most_bytes: int) -> None:
    """Refuse a file that is too large, and a device or pipe, which may never end."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. Check the path.")
    if (size := path.stat().st_size) > most_bytes:
        raise InputError(
            f"{path}: is {size / MEGABYTE:,.1f} MB, and the limit for its kind is {most_bytes / MEGABYTE:,g} MB. "
            "Check that it is the right file, or export less."
        )


def _decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Numbers and short names look like no language. With a sample of one byte and no limit on its mess, the choice
    # rests on the byte-order mark and on which encodings can decode the whole file.
    matches = from_bytes(
        data, cp_isolation=_ENCODINGS, steps=1, chunk_size=1, threshold=math.inf, preemptive_behaviour=False
    )
    return str(matches.best())


def read_lines(path: Path, *, most_bytes: int, most_lines: int, longest_line: int) -> list[str]:
    """The lines of a text in UTF-8, UTF-16 or Windows-1252. The last is empty if the file ends with a line end."""
    require_file(path, most_bytes=most_bytes)
    try:
        text = _decode(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}. Check the path.") from None
    # Fortran pads a title with a few of these.
    if 4 * text.count("\0", 0, 1000) > len(text[:1000]):
        raise InputError(f"{path}: is not text, or is UTF-16 with no byte-order mark. Save or export it as UTF-8.")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > most_lines:
        raise InputError(f"{path}: has over {most_lines:,} lines. Check that it is the right file, or export less.")
    # Word processors and spreadsheets put in typographic minus signs and spaces, and DOS an end mark.
    lines = text.replace("−", "-").replace("\xa0", " ").rstrip("\x1a").split("\n")
    if len(longest := max(lines, key=len)) > longest_line:
        raise InputError(
            f"{path}: line {lines.index(longest) + 1} has over {longest_line:,} characters. "
            "Check that it is the right file, and that it has kept its line ends."
        )
    return lines


def read_netcdf(path: Path, *, most_values: int) -> "xr.Dataset":
    """A local NetCDF file, in memory and with its times as numbers. A damaged one raises any kind of error."""
    import xarray as xr

    # From memory, no name is taken for a URL, and the HDF5 library keeps no hold on a file that it fails to open.
    data = path.read_bytes()
    # The netCDF library reads the missing end of a classic file as zeros; SciPy notices it.
    engine = "scipy" if data.startswith((b"CDF\x01", b"CDF\x02")) else "netcdf4"
    # Without decoding and indexes, nothing is read before it is counted.
    with xr.open_dataset(data, engine=engine, decode_cf=False, create_default_indexes=False) as raw:
        if sum(variable.size for variable in raw.variables.values()) > most_values:
            raise InputError(f"{path}: has over {most_values:,} values. Export only the part that you need.")
        if data.startswith(b"CDF") and raw.nbytes > len(data):
            raise InputError(f"{path}: is cut short. Copy it again.")
        return xr.decode_cf(raw, decode_times=False, decode_timedelta=False).load()


def read_toml(path: Path) -> tuple[int, dict[str, Any]]:
    """The format version and keys of a vessel or sea file. They default to the newest, and `name` to the file's."""
    # tomllib takes time and memory as the square of a dotted key's length.
    lines = read_lines(path, most_bytes=100_000, most_lines=10_000, longest_line=1000)
    try:
        values = tomllib.loads("\n".join(lines))
    except RecursionError:
        raise InputError(f"{path}: its brackets nest too deeply. Check that it is the right file.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path}: not valid TOML: {error}. Write numbers as 2.05, with no unit, and text in quotes. "
            "A Windows path takes single quotes."
        ) from None
    check_format(version := values.pop("format_version", FORMAT_VERSION), path)
    return version, {"name": path.stem, **values}


class DataFile(Settings):
    """Given as a path, from the folder of the file that names it. Datasets and models store its name and digest."""

    most_bytes: ClassVar[int] = 2000 * MEGABYTE

    name: str
    sha256: str
    found_at: Path | None = Field(None, exclude=True, repr=False)

    @staticmethod
    def parts(path: Path) -> list[Path]:
        """The files that are read with it, itself included. A change to any of them makes it another."""
        return [path]

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any, info: ValidationInfo) -> Any:
        if not isinstance(value, str | Path):
            return value
        digest = hashlib.sha256()
        try:
            path = ((info.context or Path()) / Path(value).expanduser()).resolve()
            if not (path.is_file() or path.is_dir()):
                raise ValueError(f'"{value}" is not there. A path starts at the folder of the file that names it')
            for each in cls.parts(path):
                require_file(each, most_bytes=cls.most_bytes)
                with each.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        except (OSError, RuntimeError) as error:  # An unknown ~user and a loop of links are the second.
            raise ValueError(f'"{value}" cannot be read ({getattr(error, "strerror", error)}). Check it') from None
        return {"name": path.name, "sha256": digest.hexdigest(), "found_at": path}

    @property
    def path(self) -> Path:
        if self.found_at is None:
            raise InputError(f"{self.name}: datasets and models do not hold this file. Load it by its path.")
        return self.found_at
