"""The non-uniform FFT's spreading, and upsampling.

Each bin gathers from sinusoids that are sorted by bin. Scattering with atomics would round differently in each run.
"""

from numba import cuda

from seastate_kernels.cuda.jit import kernel
from seastate_kernels.elementary import TAU
from seastate_kernels.jit import Array, f32, scalar
from seastate_kernels.superposition import MARGIN, WIDTH, centred, grid_position, spreading_weight
from seastate_kernels.upsampling import LEAD, TAPS

Three = tuple[complex, complex, complex]


@scalar
def _key(record: int, first_bin: int) -> int:
    return (record << 32) + first_bin + 2 * WIDTH


@kernel
def place(
    starts: Array, omega: Array, motions: Array, rate: float, middle: int, bins: int,
    keys: Array, offsets: Array, amplitudes: Array,
) -> None:  # fmt: skip
    """Give each sinusoid a key that sorts by record and first bin, that bin's offset, and its centred amplitudes."""
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    for r in range(row, starts.size - 1, rows):
        for i in range(starts[r] + lane, starts[r + 1], lanes):
            cycles = omega[i] * (1 / (TAU * rate))
            first, offsets[i] = grid_position(cycles, bins)
            # What the sensor filters out goes where no bin looks.
            keys[i] = _key(r, int(first) if abs(cycles) < 0.5 else bins)
            for m in range(3):
                amplitudes[i, m] = centred(motions[m, i], cycles, middle)


@scalar
def _scaled(z: complex, weight: float) -> complex:
    return complex(z.real * weight, z.imag * weight)


@scalar
def _gathered(key: int, start: int, stop: int, keys: Array, offsets: Array, amplitudes: Array) -> Three:
    """What the sinusoids from `start` to `stop` add to the bin of this `key`."""
    high = stop
    while start < high:
        halfway = (start + high) >> 1
        start, high = (halfway + 1, high) if keys[halfway] <= key - WIDTH else (start, halfway)
    x = y = z = complex(f32(0), f32(0))
    while start < stop and keys[start] <= key:
        weight = spreading_weight(offsets[start] + f32(key - keys[start]))
        x += _scaled(amplitudes[start, 0], weight)
        y += _scaled(amplitudes[start, 1], weight)
        z += _scaled(amplitudes[start, 2], weight)
        start += 1
    return x, y, z


@kernel
def gather(starts: Array, keys: Array, offsets: Array, amplitudes: Array, spectra: Array) -> None:
    """Add the sinusoids, sorted by their `keys`, to the half `spectra` (3, record, bin)."""
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    nyquist = spectra.shape[2] - 1
    for r in range(row, spectra.shape[1], rows):
        start, stop = starts[r], starts[r + 1]
        highest = keys[stop - 1] - _key(r, 0) + WIDTH
        for k in range(lane, min(nyquist + 1, highest), lanes):
            x, y, z = _gathered(_key(r, k), start, stop, keys, offsets, amplitudes)
            if k <= MARGIN or k >= nyquist - MARGIN:
                # What spills over an end folds back.
                mirror = -k if k <= MARGIN else 2 * nyquist - k
                a, b, c = _gathered(_key(r, mirror), start, stop, keys, offsets, amplitudes)
                x, y, z = x + a.conjugate(), y + b.conjugate(), z + c.conjugate()
            spectra[0, r, k] += x
            spectra[1, r, k] += y
            spectra[2, r, k] += z


@kernel
def upsample(coarse: Array, filters: Array, fine: Array) -> None:
    (lane, row), (lanes, rows) = cuda.grid(2), cuda.gridsize(2)
    for r in range(row, coarse.shape[0], rows):
        for n in range(lane, fine.shape[1], lanes):
            fine[r, n, 0] = coarse[r, n + LEAD]
            for p in range(filters.shape[0]):
                total = f32(0)
                for j in range(TAPS):
                    total += filters[p, j] * coarse[r, n + j]
                fine[r, n, p + 1] = total
