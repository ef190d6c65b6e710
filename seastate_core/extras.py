"""Optional libraries."""

from importlib import import_module
from typing import Any

from seastate_core.errors import InputError


def require(module: str, *, extra: str) -> Any:
    """Import a library that an extra installs, or say how to get it."""
    try:
        return import_module(module)
    except ModuleNotFoundError:
        raise InputError(f'This needs {module}. In the seastate checkout, run: pip install ".[{extra}]"') from None
