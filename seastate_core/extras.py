"""Optional libraries."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from seastate_core.errors import InputError


def require(module: str, *, extra: str) -> Any:
    """Import a library that an extra installs, or say how to get it."""
    try:
        return import_module(module)
    except ModuleNotFoundError:
        raise InputError(f'This needs {module}. In the seastate checkout, run: pip install ".[{extra}]"') from None


@contextmanager
def quiet(logger_name: str) -> Iterator[None]:
    """Keep a library from logging its own internals, until the block ends."""
    logger = logging.getLogger(logger_name)
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)
