"""A vessel's responses as a table, in the toolbox's conventions."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class ResponseTable:
    """`values` is complex, on (speed, wave heading, omega, motion), in m/m and rad/m.

    Each axis ascends. `omega` is the waves' own frequency in rad/s, `speed` is in m/s, and `wave_heading` goes
    round the whole circle, in radians from 0 to below 2π. `motions` is a subset of `ALL_MOTIONS`, in its order.
    The dimensions and the water's depth are in metres, and None where the file has none or the water is deep.
    """

    speed: NDArray[Any]
    wave_heading: NDArray[Any]
    omega: NDArray[Any]
    motions: tuple[str, ...]
    values: NDArray[Any]
    length: float | None = None
    breadth: float | None = None
    draught: float | None = None
    depth: float | None = None
    lacks_roll_damping: bool = False
