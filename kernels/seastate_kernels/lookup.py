"""Finding a value on an ascending axis."""

from seastate_kernels.jit import Array, f32, scalar


@scalar
def locate(axis: Array, x: float, guess: int) -> tuple[int, float]:
    """The interval that holds `x`, and how far along it `x` lies. Beyond an end, it is at that end."""
    i = min(max(guess, 0), len(axis) - 2)
    while i > 0 and x < axis[i]:
        i -= 1
    while i < len(axis) - 2 and x >= axis[i + 1]:
        i += 1
    return i, min(max(f32((x - axis[i]) / (axis[i + 1] - axis[i])), f32(0)), f32(1))
