"""Real solver output, against values that were worked out from the files without these readers."""

import math

import numpy as np
import pytest

from seastate_core.errors import InputError
from seastate_core.vessels.formats.options import TableOptions
from seastate_core.vessels.formats.registry import read_table
from seastate_core.vessels.tables.table import make_table

SUBSEA = {
    "frequency_unit": "rad/s",
    "heading_unit": "rad",
    "heading_zero": "following",
    "heading_90": "from starboard",
    "rotation_unit": "deg/m",
    "phase_convention": "lead",
    "axes": "forward-port-up",
}


def curve(table, motion, heading, speed=0):
    at = abs(np.degrees(table.wave_heading) - heading).argmin()
    return table.values[speed, at, :, table.motions.index(motion)]


def peak(table, motion, heading):
    sizes = abs(curve(table, motion, heading))
    return sizes.max(), table.omega[sizes.argmax()]


def at_period(size, period):
    return size, math.tau / period


@pytest.mark.parametrize(
    ("name", "heave", "roll", "pitch"),
    [
        ("s175/input.re1", (1.401, 0.785), (0.0629, 0.314), (0.0211, 0.546)),
        ("supply/input.re1", (1.241, 0.898), (0.0543, 0.661), (0.0414, 0.739)),
        ("tanker/tanker.4", at_period(1.224, 10.44), at_period(0.1281, 12.64), at_period(0.0117, 15.32)),
        ("fpso/fpso.4", at_period(1.540, 10.44), at_period(0.2008, 13.91), at_period(0.0167, 12.64)),
        ("semisub/semisub.4", at_period(1.066, 30), at_period(0.0112, 11), at_period(0.0303, 40)),
    ],
)
def test_solver_files_have_their_known_peaks_and_long_wave_signs(public_data, name, heave, roll, pitch):
    table = read_table(public_data / "rao-mss" / name)
    assert peak(table, "heave", 90) == pytest.approx(heave, rel=5e-3)
    assert peak(table, "roll", 270) == pytest.approx(roll, rel=5e-3)
    assert peak(table, "pitch", 180) == pytest.approx(pitch, rel=5e-3)
    k = table.omega[0] ** 2 / 9.81
    assert curve(table, "heave", 90)[0] == pytest.approx(1, abs=0.01)
    assert curve(table, "pitch", 180)[0] == pytest.approx(-1j * k, rel=0.05)
    assert np.angle(curve(table, "roll", 90)[0], deg=True) == pytest.approx(-90, abs=5)
    assert np.angle(curve(table, "sway", 90)[0], deg=True) == pytest.approx(-90, abs=5)


def test_s175_has_its_dimensions_and_five_speeds(public_data):
    table = read_table(public_data / "rao-mss/s175/input.re1")
    assert (table.length, table.breadth, table.draught) == (175, 25.4, 9.5)
    assert table.speed * 3600 / 1852 == pytest.approx([0, 5, 10, 15, 20], abs=0.02)
    heave = curve(table, "heave", 180, speed=4)[abs(table.omega - 0.546).argmin()]
    assert abs(heave) == pytest.approx(1.468, abs=1e-3)


@pytest.mark.parametrize("name", ["", "rao_roll_symmetric.csv"])
def test_the_4subsea_matrices_have_their_known_peaks(public_data, name):
    table = read_table(public_data / "rao-4subsea" / name, TableOptions(**SUBSEA))
    assert table.values.shape == (1, 24, 50, 6)
    assert abs(table.values[..., 2]).max() == pytest.approx(1.599, abs=1e-3)
    assert peak(table, "roll", 90) == pytest.approx((math.radians(0.474), 0.598), rel=2e-3)
    assert peak(table, "pitch", 0) == pytest.approx((math.radians(0.512), 0.524), rel=2e-3)


def test_the_4subsea_matrices_in_radians_are_refused(public_data):
    with pytest.raises(InputError, match="rotation_unit"):
        read_table(public_data / "rao-4subsea", TableOptions(**SUBSEA | {"rotation_unit": "rad/m"}))


@pytest.mark.parametrize("count", [13, 7], ids=["half", "quarter"])
def test_mirroring_part_of_the_4subsea_table_restores_the_rest(public_data, count):
    whole = read_table(public_data / "rao-4subsea", TableOptions(**SUBSEA))
    mirrored = make_table(
        speed=whole.speed,
        wave_heading=whole.wave_heading[:count],
        omega=whole.omega,
        motions=whole.motions,
        values=whole.values[:, :count],
        place="",
        fore_aft_symmetry=True,
    )
    errors = abs(mirrored.values - whole.values).max(axis=(0, 1, 2)) / abs(whole.values).max(axis=(0, 1, 2))
    assert errors.max() < 0.01
