"""The one exception that stands for a user's mistake."""

from collections.abc import Collection


class InputError(ValueError):
    """Input that cannot be used. The message names the place, the cause and the mend."""


def require_one_of(what: str, value: str, known: Collection[str]) -> None:
    if value not in known:
        raise InputError(f'"{value}" is not {what}. Choose from {", ".join(known)}.')
