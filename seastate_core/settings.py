"""Frozen, validated settings."""

import difflib
import reprlib
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from seastate_core.errors import InputError

# Of every file that seastate writes. Each earlier version is read too.
FORMAT_VERSION = 2
_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 80
# For a choice of words, as in Annotated[Literal["jonswap"], AnyCase].
AnyCase = BeforeValidator(lambda value: " ".join(value.lower().split()) if isinstance(value, str) else value)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, values: Mapping[str, Any], place: object, folder: Path | None = None) -> Self:
        """Validate `values`, or raise an `InputError` that names their `place`. Paths start at `folder`."""
        try:
            return cls.model_validate(values, context=folder)
        except ValidationError as error:
            # A misspelt key also makes the right one missing; the spelling is the cause.
            first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        key = ".".join(part for part in first["loc"] if isinstance(part, str))
        if first["type"] == "extra_forbidden":
            close = difflib.get_close_matches(key.lower(), cls.model_fields, n=1)
            cause = f'"{key}" is not a known key' + (f'. Write "{close[0]}"' if close else "")
        elif first["type"] == "missing":
            cause = f'"{key}" is missing or incomplete'
        elif first["type"] == "value_error":
            cause = f"{key} {first['ctx']['error']}".strip().removesuffix(".")
        else:
            cause = f"{key} is {_SHORT.repr(first['input'])}: {first['msg'][0].lower()}{first['msg'][1:]}"
        raise InputError(f"{place}: {cause}.")


def check_format(found: object, place: object) -> None:
    if not isinstance(found, int):
        raise InputError(f"{place}: format_version is {_SHORT.repr(found)}. It must be a whole number, without quotes.")
    if not 1 <= found <= FORMAT_VERSION:
        raise InputError(
            f"{place}: has format version {found}, and the newest here is {FORMAT_VERSION}. Upgrade seastate."
        )


def choose_seed(seed: int | None) -> int:
    """The given seed, or a fresh one."""
    if seed is None:
        return secrets.randbits(48)
    if not 0 <= seed < 2**63:
        raise InputError(f"The seed is {seed}. Give a whole number from 0 to 2^63 - 1.")
    return int(seed)
