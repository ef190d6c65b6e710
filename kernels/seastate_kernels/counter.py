"""Counter-based random numbers: each is a pure function of (seed, record, stream, counter)."""

import math

from seastate_kernels.elementary import cos_sin, log
from seastate_kernels.jit import Array, f32, i32, kernel, scalar, u32

Words = tuple[int, int, int, int]

# One stream a purpose. Renumbering them changes every record. Noise takes three, one a motion.
SEA, VESSEL, SENSOR, WAVES, RIPPLES, DRIFT, NOISE = range(7)


@scalar
def _mix(a: int, b: int, c: int, d: int, first: int, second: int) -> Words:
    a, c = u32(a + b), u32(c + d)
    b = u32(((b << first) | (b >> (32 - first))) ^ a)
    d = u32(((d << second) | (d >> (32 - second))) ^ c)
    return a, d, c, b


@scalar
def _four_rounds(x: Words, key: Words, r: tuple[int, int, int, int, int, int, int, int]) -> Words:
    a, b, c, d = u32(x[0] + key[0]), u32(x[1] + key[1]), u32(x[2] + key[2]), u32(x[3] + key[3])
    a, b, c, d = _mix(a, b, c, d, r[0], r[1])
    a, b, c, d = _mix(a, b, c, d, r[2], r[3])
    a, b, c, d = _mix(a, b, c, d, r[4], r[5])
    return _mix(a, b, c, d, r[6], r[7])


@scalar
def threefry(counter: Words, key: Words) -> Words:
    """Threefry-4x32 with 13 rounds, from "Parallel Random Numbers: As Easy as 1, 2, 3"."""
    k0, k1, k2, k3 = key
    k4 = u32(0x1BD11BDA ^ k0 ^ k1 ^ k2 ^ k3)
    even, odd = (10, 26, 11, 21, 13, 27, 23, 5), (6, 20, 17, 11, 25, 10, 18, 20)
    x = _four_rounds(counter, key, even)
    x = _four_rounds(x, (k1, k2, k3, u32(k4 + 1)), odd)
    x = _four_rounds(x, (k2, k3, k4, u32(k0 + 2)), even)
    a, d, c, b = _mix(u32(x[0] + k3), u32(x[1] + k4), u32(x[2] + k0), u32(x[3] + k1 + 3), 6, 20)
    return a, b, c, d


@scalar
def words(seed: int, record: int, stream: int, counter: int) -> Words:
    """Four random 32-bit words."""
    key = (u32(seed), u32(seed >> 32), u32(record), u32(stream))
    return threefry((u32(counter), u32(0), u32(0), u32(0)), key)


@scalar
def uniform(word: int) -> float:
    """A number in the open interval (0, 1)."""
    return (f32(i32(word >> 9)) + f32(0.5)) * f32(2.0**-23)


@scalar
def normal_pair(word: int) -> tuple[float, float]:
    """Two independent standard normal numbers, by Box–Muller on 20 bits of radius and 12 of angle."""
    radius = math.sqrt(f32(-2) * log((f32(i32(word >> 12)) + f32(0.5)) * f32(2.0**-20)))
    cos, sin = cos_sin((f32(i32(word & 0xFFF)) + f32(0.5)) * f32(2.0**-12))
    return radius * cos, radius * sin


@kernel
def fill_words(seed: int, first_record: int, stream: int, out: Array) -> None:
    """Fill `out` (record, a multiple of 4) with the first words of each record's stream."""
    for r in range(out.shape[0]):
        row = out[r]
        for i in range(row.size // 4):
            row[4 * i], row[4 * i + 1], row[4 * i + 2], row[4 * i + 3] = words(seed, first_record + r, stream, i)
