import math
from dataclasses import replace

import numpy as np
import pytest
from rao_samples import MOTIONS, G, hull, plain, save
from scipy.optimize import brentq

from seastate_core.errors import InputError
from seastate_core.vessels.formats.options import TableOptions
from seastate_core.vessels.formats.registry import read_table
from seastate_core.vessels.tables.long_waves import check_long_waves, wave_number
from seastate_core.vessels.tables.table import ResponseTable

HEADINGS = np.arange(0, 360, 30)
OMEGA = np.arange(0.1, 1.6, 0.05)
TURNS = np.array([0, 0, 0, 1, 1, 1])


def table_of(omega=OMEGA, heading=lambda mu: mu):
    values = np.array([[[hull(w, heading(mu)) for w in omega] for mu in HEADINGS]])
    return ResponseTable(np.zeros(1), np.radians(HEADINGS), omega, MOTIONS, values)


def times(factor, table=None):
    table = table or table_of()
    return replace(table, values=table.values * factor)


def exact_k(omega, depth):
    return np.array([brentq(lambda k, w=w: G * k * math.tanh(k * depth) - w**2, 1e-9, 100) for w in omega])


SOUND = table_of()
BY_PERIOD = replace(SOUND, values=SOUND.values[:, :, ::-1])
SLIPS = {
    "degrees": (times((180 / math.pi) ** TURNS), 'rotation_unit = "deg/m"'),
    "radians": (times((math.pi / 180) ** TURNS), 'rotation_unit = "rad/m"'),
    "slope": (times((G / OMEGA[:, None] ** 2) ** TURNS), 'rotation_unit = "slope"'),
    "hertz": (replace(SOUND, omega=OMEGA / math.tau), 'frequency_unit = "Hz"'),
    "rad/s": (replace(SOUND, omega=OMEGA * math.tau), 'frequency_unit = "rad/s"'),
    "period as rad/s": (replace(BY_PERIOD, omega=math.tau / OMEGA[::-1]), '"s" and "rad/s"'),
    "period as hertz": (replace(BY_PERIOD, omega=math.tau**2 / OMEGA[::-1]), '"s" and "Hz"'),
    "hertz and degrees": (times(57.3**TURNS, replace(SOUND, omega=OMEGA / math.tau)), '"Hz".*"deg/m"'),
    "ulen": (times(120.0**TURNS), "ulen"),
    "forces": (times(900), "not forces"),
    "conjugate": (replace(SOUND, values=SOUND.values.conj()), "phase_convention"),
    "from as towards": (table_of(heading=lambda mu: mu + 180), '"from" read as "towards"'),
    "head as following": (table_of(heading=lambda mu: 180 - mu), "heading_zero"),
    "port as starboard": (table_of(heading=lambda mu: -mu), "heading_90"),
    "beam as head": (table_of(heading=lambda mu: mu + 90), "wrong headings"),
    "heave down": (times([1, 1, -1, 1, 1, 1]), "heave_positive"),
    "roll reversed": (times([1, 1, 1, -1, 1, 1]), "roll_positive"),
    "bow up": (times([1, 1, 1, 1, -1, 1]), "pitch_positive"),
    "sine wave": (times(1j), "zero crossing"),
    "no phases": (replace(SOUND, values=abs(SOUND.values)), "phases are missing"),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_named_with_its_mend(slip):
    table, mend = SLIPS[slip]
    with pytest.raises(InputError, match=f"ship.csv: .*{mend}.*long_wave_check = false"):
        check_long_waves(table, "ship.csv")


@pytest.mark.parametrize("first", [0, 45])
@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_named_from_headings_90_degrees_apart(slip, first):
    def thinned(table):
        # The made-up hull's heave, roll and pitch are harmonics of order 0 and 1 in heading.
        mu = np.radians(np.arange(first, 360, 90))
        weights = (1 + 2 * np.cos(mu[:, None] - table.wave_heading)) / HEADINGS.size
        values = np.einsum("nh,shwm->snwm", weights, table.values)
        values = abs(thinned(SOUND).values) if table is SLIPS["no phases"][0] else values
        return replace(table, wave_heading=mu, values=values)

    check_long_waves(thinned(SOUND), "")
    table, mend = SLIPS[slip]
    with pytest.raises(InputError, match=mend):
        check_long_waves(thinned(table), "")


def ship(omega=OMEGA, speed=0.0, *, heave=1.2, roll=0.6, pitch=1.3, damping=0.1, depth_felt=2.0, lever=0.0):
    """Oscillators with these natural frequencies, driven by the water at `depth_felt`. Heave is at `lever` to port."""
    mu, k = np.radians(HEADINGS)[:, None], omega**2 / G
    omega_e = omega - k * speed * np.cos(mu)

    def gain(natural):
        # A ship feels the pressure under its bottom. A body of small waterplane also feels the water's acceleration.
        decay = np.exp(-k * depth_felt)
        force = natural**2 * decay if depth_felt < 5 else natural**2 - omega**2 * decay
        return force / (natural**2 - omega_e**2 + 2j * damping * natural * omega_e)

    drift, rolling = (omega / omega_e) ** 2, -1j * k * np.sin(mu) * gain(roll)
    motions = [-1j * np.cos(mu) * drift, -1j * np.sin(mu) * drift, gain(heave) + lever * rolling, rolling]
    motions += [1j * k * np.cos(mu) * gain(pitch), k * np.sin(2 * mu) * drift]
    return ResponseTable(np.array([speed]), mu[:, 0], omega, MOTIONS, np.stack(motions, axis=-1)[None])


@pytest.mark.parametrize(
    ("motion", "headings", "rows", "factor"),
    [
        ("heave", [0, 1, 5, 6, 7, 11], [0, 1], 8.5),
        ("heave", slice(None), [0], 8.5),
        ("heave", [6], [3], 5),
        ("heave", slice(None), [2], 0),
        ("pitch", [6], [3], 30),
        ("roll", [3], [3], 30),
    ],
)
@pytest.mark.parametrize("speed", [0.0, 5.0])
def test_an_impossible_value_in_long_waves_is_refused_until_its_rows_are_removed(motion, headings, rows, factor, speed):
    table = ship(speed=speed, roll=1.0)
    for row in rows:
        table.values[0, headings, row, MOTIONS.index(motion)] *= factor
    with pytest.raises(InputError, match=f"ship.csv: {motion} is .* no resonance.* rows at {OMEGA[rows[0]]:.3g} rad/s"):
        check_long_waves(table, "ship.csv")
    check_long_waves(replace(table, omega=np.delete(OMEGA, rows), values=np.delete(table.values, rows, axis=2)), "")


@pytest.mark.parametrize(
    "body",
    [
        {"heave": 0.3, "roll": 0.12, "pitch": 0.15, "depth_felt": 18},
        {"heave": 0.22, "roll": 0.1, "pitch": 0.1, "depth_felt": 100},
        {"heave": 0.6, "roll": 0.35, "pitch": 0.5, "depth_felt": 5, "speed": 8.0},
        {"roll": 0.2},
        {"roll": 0.5, "lever": 12},
        {"speed": 15.0},
    ],
    ids=["semi-submersible", "spar", "SWATH under way", "tender ship", "heave at the side", "overtaking the waves"],
)
@pytest.mark.parametrize("step", [0.004, 0.05, 0.1])
def test_a_lightly_damped_resonance_is_no_artefact(body, step):
    for start in np.arange(0.05, 0.15, 0.007):
        check_long_waves(ship(np.arange(start, 2, step), damping=0.003, **body), f"from {start}")


@pytest.mark.parametrize("step", [0.02, 0.2])
def test_a_sound_table_passes_wherever_it_starts(step):
    for start in np.arange(0.02, 2, 0.01):
        check_long_waves(table_of(start + step * np.arange(8)), f"from {start}")


@pytest.mark.parametrize("depth", [8.0, 25.0, 61.0, 300.0])
@pytest.mark.parametrize("omega", [np.arange(0.01, 1.6, 0.02), np.geomspace(0.03, 2, 40), OMEGA])
def test_shallow_water_passes_whether_or_not_the_depth_is_known(omega, depth):
    shallow = times((exact_k(omega, depth) * G / omega**2)[:, None] ** TURNS, table_of(omega))
    check_long_waves(shallow, "")
    check_long_waves(replace(shallow, depth=depth), "")
    with pytest.raises(InputError, match="conjugate"):
        check_long_waves(replace(shallow, depth=depth, values=shallow.values.conj()), "")


def test_the_wave_number_solves_the_dispersion_relation():
    omega = np.geomspace(0.01, 10, 50)
    assert wave_number(omega, 12.0) == pytest.approx(exact_k(omega, 12.0), rel=2e-6)


def test_the_check_can_be_skipped(tmp_path):
    path = save(tmp_path / "spar.csv", plain().replace("= lead", "= lag"))
    with pytest.raises(InputError, match="long_wave_check"):
        read_table(path)
    table = read_table(path, TableOptions(long_wave_check=False))
    assert table.values[0, 0, 0, 2] == pytest.approx(hull(0.1, 0)[4].conjugate())
