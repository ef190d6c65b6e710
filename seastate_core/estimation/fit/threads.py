"""Holding BLAS to one thread. The fit's matrices are small, and further threads would only spin."""

from collections.abc import Callable
from functools import cache, wraps
from typing import ParamSpec, TypeVar

from threadpoolctl import ThreadpoolController

Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")
_libraries = cache(ThreadpoolController)


def one_thread(function: Callable[Arguments, Outcome]) -> Callable[Arguments, Outcome]:
    @wraps(function)
    def limited(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Outcome:
        with _libraries().limit(limits=1, user_api="blas"):
            return function(*arguments, **keywords)

    return limited
