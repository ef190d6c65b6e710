"""A list where a public function takes a number: it is an axis of the result, or else an error."""

import inspect
import math
import os
from collections.abc import Callable, Mapping
from functools import wraps
from itertools import product
from types import UnionType
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, Union, get_args, get_origin

from seastate_core.errors import InputError
from seastate_core.quantities import QUANTITIES, Quantity, parse_speed

if TYPE_CHECKING:
    import xarray as xr

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")
_MOST_POINTS = 10_000


def _is_single(annotation: Any) -> bool:
    kinds = set(get_args(annotation) if get_origin(annotation) in (Union, UnionType) else [annotation])
    return bool(kinds & {int, float, str}) and all(isinstance(each, type) or each == os.PathLike[str] for each in kinds)


def refuses_lists(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Refuse a list for each parameter whose annotation allows a number or a text, and no list."""
    parameters = inspect.signature(function).parameters
    single = {name for name, each in parameters.items() if _is_single(each.annotation)}

    @wraps(function)
    def checked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        for name, value in (dict(zip(parameters, args, strict=False)) | kwargs).items():
            if name in single and (isinstance(value, list | tuple | set | range) or getattr(value, "ndim", 0) > 0):
                raise InputError(f"`{name}` takes one value, not a list. Call {function.__name__} once for each.")
        return function(*args, **kwargs)

    return checked


def as_axis(name: str, given: Any) -> Any:
    """A number or a list of them as an array. A speed may have a unit."""
    import numpy as np

    cells = np.array(given, object)
    try:
        axis = np.reshape([float(parse_speed(each) if "speed" in name else each) for each in cells.flat], cells.shape)
    except (TypeError, ValueError) as error:
        raise error if isinstance(error, InputError) else InputError(f"`{name}` takes numbers.") from None
    if axis.ndim > 1 or not axis.size:
        raise InputError(f"Give `{name}` as a number, or as a flat list of numbers.")
    return axis


def over_axes(
    function: Callable[..., Mapping[str, Any]], given: Mapping[str, Any], inner: Mapping[str, Any],
    quantities: Mapping[str, Quantity],
) -> "xr.Dataset":  # fmt: skip
    """The arrays, on `inner` axes, that `function` has for every combination of the `given` numbers and lists."""
    import numpy as np
    import xarray as xr

    outer = {name: as_axis(name, value) for name, value in given.items() if value is not None}
    if math.prod(axis.size for axis in outer.values()) > _MOST_POINTS:
        raise InputError(f"Give up to {_MOST_POINTS:,} combinations of {', '.join(outer)}.")
    points = product(*(axis.ravel().tolist() for axis in outer.values()))
    found = [function(**dict(zip(outer, point, strict=True))) for point in points]
    axes = {name: axis for name, axis in outer.items() if axis.ndim} | dict(inner)
    sizes = {name: axis.size for name, axis in axes.items() if axis.ndim}
    shared = {name: [each[name] for each in found] for name in found[0] if all(name in each for each in found)}
    return xr.Dataset(
        {
            name: (sizes, np.reshape(each, [*sizes.values()]), quantities[name]._asdict())
            for name, each in shared.items()
        },
        {name: ((name,) * axis.ndim, axis, QUANTITIES[name]._asdict()) for name, axis in axes.items()},
        {name: float(axis) for name, axis in outer.items() if not axis.ndim},
    )
