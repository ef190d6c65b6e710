"""Each kernel on random shapes and values, against SciPy, a sum in float64, or a symmetry of the physics."""

from contextlib import suppress

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import interpolate, optimize, signal

import seastate_core as seastate
from seastate_core.vessels.responses.closed_form import ClosedForm
from seastate_core.vessels.responses.solved import Solved
from seastate_core.waves.components import Components, shortening
from seastate_core.waves.systems import Systems
from seastate_kernels import binning, counter, measured, responses, roll, sensor, spectra, tables, vectors, whittle
from seastate_kernels.spectra import highest

seeded = settings(deadline=None, derandomize=True, database=None, max_examples=30)
rngs = st.integers(0, 2**32).map(np.random.default_rng)
G = 9.81


@st.composite
def vessels(draw):
    length = 10 ** draw(st.floats(0, 2.6))
    breadth = length / draw(st.floats(2, 9))
    return seastate.Vessel(
        name="any", length=length, breadth=breadth, draught=breadth / draw(st.floats(1.5, 6)),
        block_coefficient=draw(st.floats(0.35, 0.95)), roll_period=draw(st.floats(1.8, 4)) * breadth**0.5,
    )  # fmt: skip


def complexes(rng, *shape):
    return (rng.normal(size=shape) + 1j * rng.normal(size=shape)).astype(np.complex64)


def close(found, expected, share):
    np.testing.assert_allclose(found, expected, rtol=0, atol=share * np.abs(expected).max(initial=0))


@seeded
@given(rng=rngs, length=st.integers(4, 700), spare=st.integers(0, 1500), records=st.integers(1, 9), data=st.data())
def test_welch_is_scipys_at_any_length_and_step(rng, length, spare, records, data):
    step, rate = data.draw(st.integers(1, length)), rng.uniform(0.5, 50)
    series = rng.normal(0.5, 1, (records, length + spare)).astype(np.float32)
    found = np.full((records, length // 2 + 1), np.nan, np.float32)
    spectra.welch(series, rate, length, step, found)
    close(found, signal.welch(series.astype(float), rate, "hann", length, length - step)[1] / (2 * np.pi), 1e-4)


@seeded
@given(rng=rngs, size=st.integers(1, 300), levels=st.integers(1, 1000), data=st.data())
def test_the_highest_ordinates_are_a_sorts_even_with_ties(rng, size, levels, data):
    density, count = rng.integers(levels, size=(3, size)).astype(np.float32), data.draw(st.integers(1, size))
    values, places = highest(density, count)
    np.testing.assert_array_equal(values, -np.sort(-density)[:, :count])
    np.testing.assert_array_equal(np.take_along_axis(density, places, 1), values)
    assert np.diff(np.sort(places)).all()


@seeded
@given(rng=rngs, used=st.integers(16, 3000), padding=st.integers(0, 500), bands=st.integers(1, 80))
def test_band_spectra_hold_the_covariance_of_the_tapered_record(rng, used, padding, bands):
    series, rate = rng.normal(size=(3, 1, used + padding)).astype(np.float32), rng.uniform(0.5, 50)
    edges = np.pi * rate * np.array([0, *np.sort(rng.uniform(size=bands - 1)), 1])
    found = np.full((1, 9, bands), np.nan, np.float32)
    spectra.band_spectra(series, np.array([used]), rate, 0.1, used + padding, edges, found)
    taper = signal.get_window(("tukey", 0.1), used)
    tapered = signal.detrend(series[:, 0, :used].astype(float)) * taper
    covariance = tapered @ tapered.T / (taper @ taper)
    close(found[0, :6] @ np.diff(edges), covariance[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]], 1e-4)


@seeded
@given(omega=st.floats(0.02, 20), depth=st.floats(0.2, 12_000))
def test_the_wave_number_solves_the_dispersion_relation(omega, depth):
    k = optimize.brentq(lambda k: G * k * np.tanh(k * depth) - omega**2, 1e-9, 1e3)
    close(shortening(np.array([omega]), depth), k * G / omega**2, 1e-5)


@seeded
@given(seed=st.integers(0, 2**63 - 1), first=st.integers(0, 2**31 - 9), samples=st.integers(1, 70))
def test_random_numbers_depend_on_the_record_and_not_on_its_batch(seed, first, samples):
    def draw(start, records, length):
        words, noise = np.empty((records, 8), np.uint32), np.zeros((3, records, length), np.float32)
        omega, drift = np.empty(records * 48), np.empty((3, records * 48), np.complex64)
        counter.fill_words(seed, start, counter.SEA, words)
        sensor.add_noise(seed, start, np.ones((records, 3)), noise)
        sensor.draw_drift(seed, start, np.ones(records), np.ones((records, 3)), omega, drift)
        return words, noise.swapaxes(0, 1)[..., :samples], drift.reshape(3, records, -1).swapaxes(0, 1)

    for alone, batch in zip(draw(first + 4, 1, samples), draw(first, 8, 99), strict=True):
        np.testing.assert_allclose(alone[0], batch[4], rtol=1e-6)
        assert (batch[3] != batch[4]).all()


@seeded
@given(
    hs=st.floats(0.01, 30), tp=st.floats(1, 25), gamma=st.floats(1, 20), spreading=st.floats(0.1, 1000),
    heading=st.floats(0, 360), seed=st.integers(0, 99),
)  # fmt: skip
def test_drawn_waves_have_the_spectrum_and_spreading_of_their_system(hs, tp, gamma, spreading, heading, seed):
    sea = seastate.Sea(
        name="any", hs=hs, tp=tp, gamma=gamma, spreading=spreading, wave_heading=heading, amplitudes="fixed",
        duration=2000 * tp, rate=1,
    )  # fmt: skip

    def jonswap(x):
        return x**-5 * np.exp(-1.25 * x**-4) * gamma ** np.exp(-0.5 * ((x - 1) / np.where(x < 1, 0.07, 0.09)) ** 2)

    grid, systems = np.geomspace(0.3, 300, 20_000), Systems(sea, seed, range(1))
    level, x = (hs / 4) ** 2 / np.trapezoid(jonswap(grid), grid) * tp / (2 * np.pi), np.linspace(0.5, 5, 50)
    close(systems.density(2 * np.pi / tp * x[None])[0], level * jonswap(x), 2e-3)
    waves = systems.components(slice(0, 1))
    variance = np.abs(waves.amplitude).astype(float) ** 2 / 2
    close(variance.sum(), (hs / 4) ** 2, 3e-3)
    arrow = variance @ (waves.cos_heading + 1j * waves.sin_heading) / variance.sum()
    assert abs(arrow - spreading / (spreading + 1) * np.exp(1j * np.radians(heading))) < 0.03


@seeded
@given(rng=rngs, nodes=st.integers(2, 40), directions=st.integers(1, 72), turn=st.floats(-7, 7))
def test_waves_drawn_from_a_tabulated_spectrum_have_its_variance_and_mean_direction(rng, nodes, directions, turn):
    omega, edges = np.geomspace(0.2, 3, nodes), np.linspace(0, 2 * np.pi, directions + 1)
    density = rng.uniform(size=(nodes, directions)) * np.exp(2 * np.cos(edges[1:]))
    cumulative, waves = np.pad(density.cumsum(1), ((0, 0), (1, 0)))[None], Components.empty(np.array([20_000]))
    measured.draw_components(
        1, 0, omega, edges, cumulative.astype(np.float32), np.array([0]), np.array([[2, 1, turn]]), waves.starts, False,
        *waves.arrays,
    )  # fmt: skip
    expected, variance = 4 * np.trapezoid(density, omega, axis=0), np.abs(waves.amplitude).astype(float) ** 2 / 2
    close(variance.sum(), expected.sum(), 1e-3)
    arrow = expected @ (np.diff(np.exp(1j * (edges + turn))) / (1j * np.diff(edges)))
    assert abs(variance @ (waves.cos_heading + 1j * waves.sin_heading) - arrow) < 5e-3 * expected.sum()


@seeded
@given(rng=rngs, vessel=vessels(), kind=st.sampled_from([ClosedForm, Solved]), froude=st.floats(0, 0.6))
def test_a_hull_is_symmetric_obeys_froude_scaling_and_follows_long_waves(rng, vessel, kind, froude):
    def motions(vessel, omega, heading, froude=froude):
        unit = (G / vessel.length) ** 0.5
        found = kind(vessel).at(omega=omega * unit, wave_heading=heading, speed=froude * G / unit)
        return np.array([found["heave"], found["roll"] * vessel.length, found["pitch"] * vessel.length])

    omega, heading = 10 ** rng.uniform(-2, 1.3, 200), rng.uniform(0, 2 * np.pi, 200)
    found = motions(vessel, omega, heading)
    assert np.isfinite(found).all()
    close(motions(vessel, omega, -heading), found * [[1], [-1], [1]], 1e-5)
    smaller = {name: getattr(vessel, name) / 4 for name in ("length", "breadth", "draught")}
    close(
        motions(vessel.model_copy(update=smaller | {"roll_period": vessel.roll_period / 2}), omega, heading),
        found,
        1e-4,
    )
    slopes = [np.ones(200), -1j * np.sin(heading), 1j * np.cos(heading)]
    close(motions(vessel, np.full(200, 0.01), heading, 0) / [[1], [1e-4], [1e-4]], slopes, 0.01)


@seeded
@given(rng=rngs, vessel=vessels(), change=st.floats(0.7, 1.4))
def test_a_records_own_roll_period_and_damping_move_the_resonance_as_an_oscillators(rng, vessel, change):
    def impedance(hull):
        ratio = omega * hull.roll_period / (2 * np.pi)
        return 1 - ratio**2 + 2j * hull.roll_damping * ratio

    solved, omega = Solved(vessel), rng.uniform(0.1, 3, 99) * 6 / vessel.roll_period
    other = solved.hull._replace(roll_period=vessel.roll_period * change, roll_damping=0.2 * change)
    own, changed = (
        solved.evaluate(Components.of(omega, 1.0, 1.0), speed=np.zeros(1), depth=None, hulls=np.array([hull]))[1]
        for hull in (solved.hull, other)
    )
    close(changed[1] * impedance(other), own[1] * impedance(solved.hull), 1e-4)
    close(changed[0], own[0], 1e-6)


@seeded
@given(rng=rngs, length=st.floats(0, 600))
def test_opposite_errors_of_a_response_cancel_and_long_waves_have_next_to_none(rng, length):
    omega, cos = np.geomspace(1e-3, 20, 50, dtype=np.float32), rng.uniform(-1, 1, 50).astype(np.float32)
    errors, factors = rng.normal(size=(1, 3, 4)), np.ones((2, 3, 50), np.complex64)
    for sign, each in zip((1, -1), factors, strict=True):
        responses.apply_model_error(np.full((1, 5), length), sign * errors, np.array([0, 50]), omega, cos, each)
    close(factors.prod(axis=0), 1, 1e-5)
    close(np.log(factors[0, :, 0]), 0.01 * (errors[0, :, 0] + errors[0, :, 1] * cos[0]), 1e-3)


@seeded
@given(rng=rngs, period=st.floats(1, 30), linear=st.floats(0.02, 0.3), quadratic=st.floats(0, 1))
def test_quadratic_damping_is_the_linear_one_that_the_resulting_roll_calls_for(rng, period, linear, quadratic):
    ratio, moment = np.linspace(0.2, 2, 300), 0.003 * complexes(rng, 300)

    def rolled(damping):
        return moment / (1 - ratio**2 + 2j * damping * ratio)

    def excess(damping):
        return linear + np.sqrt(8 / np.pi * np.sum(np.abs(ratio * rolled(damping)) ** 2) / 2) * quadratic / 2 - damping

    found, hulls = rolled(linear).astype(np.complex64), np.array([[1, 1, 1, period, linear]])
    roll.apply_quadratic_damping(hulls, quadratic, np.array([0, 300]), ratio * 2 * np.pi / period, found)
    close(found, rolled(optimize.brentq(excess, 0.01, 9)), 2e-3)


@seeded
@given(rng=rngs, vessel=vessels(), speed=st.floats(0, 15))
def test_the_published_roll_is_finite_and_odd_in_the_heading(rng, vessel, speed):
    changes = {"roll_model": "jensen-2004", "gm": 0.08 * vessel.breadth, "waterplane_coefficient": 0.9}
    model, omega, heading = (
        ClosedForm(vessel.model_copy(update=changes)),
        rng.uniform(0.01, 9, 99),
        rng.uniform(0, 3, 99),
    )
    port, starboard = (model.at(omega=omega, wave_heading=side * heading, speed=speed)["roll"] for side in (-1, 1))
    assert np.isfinite(port).all()
    assert port.any()
    close(port, -starboard, 1e-6)


@seeded
@given(rng=rngs, shape=st.tuples(st.integers(2, 5), st.integers(2, 74), st.integers(2, 40)))
def test_a_table_of_any_size_is_interpolated_as_scipy_does_and_held_beyond_its_ends(rng, shape):
    speeds, headings, omega = (np.cumsum(rng.uniform(0.1, 1, size)) for size in shape)
    headings = np.interp(headings, headings[[0, -1]], (-0.1, 6.4))
    values, speed = complexes(rng, *shape, 3), rng.uniform(0, speeds[-1] + 1)
    waves, angles = Components.empty(np.array([200])), rng.uniform(1e-3, 6.28, 200)
    columns = rng.uniform(0, omega[-1] + 1, 200), np.cos(angles), np.sin(angles), 1
    for array, column in zip(waves.arrays, columns, strict=True):
        array[:] = column
    found, axes = np.empty((3, 200), np.complex64), [each.astype(np.float32) for each in (speeds, headings, omega)]
    flat = np.pad(values.swapaxes(1, 2).ravel().view(np.float32), (0, vectors.PADDING))
    each = (waves.starts, *waves.arrays[:3], np.empty(200, np.float32))
    tables.fill_forces(flat, axes[0], axes[2], axes[1], np.array([speed]), *each, found)
    points = np.clip(speed, *axes[0][[0, -1]]), angles, np.clip(waves.omega, *axes[2][[0, -1]])
    close(found.T, interpolate.RegularGridInterpolator(axes, values.astype(complex))(points), 1e-4)


@seeded
@given(rng=rngs, rows=st.integers(2, 12), headings=st.integers(2, 12), bands=st.integers(1, 20))
def test_the_bands_of_a_sea_hold_all_of_its_covariance(rng, rows, headings, bands):
    omega_e = rng.uniform(-3, 3, (rows, headings))
    # Each cell is spread over less than 7 rad/s to either side, and all of that lies in the bands.
    edges = np.concatenate([[-10], np.sort(rng.uniform(0, 3, bands - 1)), [10]])
    motions, sea = complexes(rng, 3, rows, headings), rng.uniform(size=(rows, headings)).astype(np.float32)
    sensed = np.where(omega_e < 0, motions.conj(), motions).reshape(3, -1)
    reach = binning.share_out(omega_e, np.arange(rows + 1.0), edges, 0.1, np.zeros((rows, 3)), 0.0, motions)
    weights = np.ones((rows, 2), np.float32) * np.float32([1, 3])
    terms = np.zeros((bands, 2, vectors.LANES), np.float32)
    binning.add_seas(*reach, binning.products(motions, np.zeros(rows)), sea[None], np.zeros(2, int), weights, terms)
    covariance = sensed * sea.ravel() @ sensed.conj().T
    upper = covariance[[0, 0, 1], [1, 2, 2]]
    close(np.diff(edges) @ terms[:, 0, :9], [*covariance.diagonal().real, *upper.real, *upper.imag], 1e-5)
    close(terms[:, 1], 3 * terms[:, 0], 1e-5)


@seeded
@given(rng=rngs, bands=st.integers(1, 30), scale=st.floats(-6, 3))
def test_the_likelihood_is_the_complex_wisharts(rng, bands, scale):
    roots, counts = 10**scale * complexes(rng, 2, bands, 3, 5).astype(complex), rng.uniform(1, 50, bands)
    model, data = matrices = roots @ roots.conj().swapaxes(2, 3)
    upper = matrices[..., [0, 0, 1], [1, 2, 2]]
    terms = np.ascontiguousarray(np.concatenate([matrices[..., range(3), range(3)].real, upper.real, upper.imag], 2))
    whitening, residual = np.empty((bands, 9, 9)), np.empty((bands, 9))
    cost, misfit = whittle.whiten(*terms, counts, whitening, residual), np.linalg.solve(model, data - model)
    close(cost, counts @ (np.linalg.slogdet(model)[1] + np.einsum("bii->b", misfit).real), 1e-8)
    close(np.sum(residual**2, axis=1), counts * np.einsum("bij,bji->b", misfit, misfit).real, 1e-8)
    close(np.einsum("bij,bj->bi", whitening, terms[1] - terms[0]), residual, 1e-8)


@seeded
@given(
    vessel=vessels(), wavelengths=st.floats(1.5, 40), steepness=st.floats(0.003, 0.05), heading=st.floats(0, 360),
    froude=st.floats(0, 0.3), rate=st.floats(2, 25), seed=st.integers(0, 99),
)  # fmt: skip
def test_any_vessels_log_gives_about_its_height_or_a_flag(vessel, wavelengths, steepness, heading, froude, rate, seed):
    wavelength, log = wavelengths * vessel.length, None
    assume(wavelength < 600)
    sea = {"hs": steepness * wavelength, "tp": (wavelength / 1.56) ** 0.5, "wave_heading": heading, "duration": 1200}
    with suppress(seastate.InputError):
        log = seastate.simulate_log(vessel, speed=froude * (G * vessel.length) ** 0.5, rate=rate, seed=seed, **sea)
    assume(log is not None)
    found = seastate.estimate(log, vessel=vessel, position=(0, 0, 0)).isel(window=0)
    assert str(found.flags.item()) if found.hs.isnull() else found.hs_low / 1.25 < sea["hs"] < 1.25 * found.hs_high
