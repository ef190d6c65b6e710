"""Libraries' errors on damaged files, as the user's."""

import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from seastate_core.errors import InputError


@contextmanager
def readable_as(what: str, place: object) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    # A damaged file can make a library raise anything.
    except Exception as error:
        cause = "".join(filter(str.isprintable, str(error)[:100]))
        raise InputError(f"{place}: is damaged, or is not {what} ({cause}). Export it again.") from None


def check_unpacked_size(members: Iterable[zipfile.ZipInfo], limit: float, place: object, mend: str) -> None:
    if (size := sum(member.file_size for member in members)) > limit:
        raise InputError(f"{place}: unpacks to {size / 1e9:.1f} GB, and the limit is {limit / 1e9:g} GB. {mend}")
