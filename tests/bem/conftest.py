import numpy as np
import pytest

from seastate_core.vessels.bem import solve
from seastate_core.vessels.vessel import Vessel

# Yu Kun's stand-in hull, from a separate run of Capytaine on another mesh. Rows hold omega and wave heading,
# then amplitude and phase of heave, roll and pitch.
YUKUN = [
    (0.3, 150, 0.9830, 0.0, 0.005578, -97.5, 0.007900, -90.0),
    (0.5, 120, 0.9593, 0.0, 0.04982, -117.0, 0.01269, -90.0),
    (0.6, 90, 1.017, -0.2, 0.1216, -172.6, 0, 0),
    (0.8, 150, 0.3331, 14.0, 0.04344, 109.1, 0.03225, -92.5),
]


@pytest.fixture
def solve_table(monkeypatch):
    """Solves the flow at few frequencies, which is quick, and tabulates it at `omega`."""

    def at(vessel, omega=(0.5, 1), flows=8, **arguments):
        monkeypatch.setattr(solve, "_SOLVED", flows)
        monkeypatch.setattr(solve, "default_frequencies", lambda **_: sorted(omega))
        return solve.solve_table(vessel, **arguments)

    return at


@pytest.fixture(scope="session")
def yukun_particulars():
    return Vessel(
        name="Yu Kun",
        length=105,
        breadth=18,
        draught=5.4,
        mass=5878800,
        waterplane_coefficient=0.74,
        gm=1.7,
        roll_gyradius=6.3,
        pitch_gyradius=26.25,
        roll_damping=0.1,
    )


@pytest.fixture(scope="session")
def entry():
    """Looks up one response at zero speed, which must be on the table's grid."""

    def look_up(table, motion, omega, degrees):
        (heading,) = np.flatnonzero(np.isclose(np.degrees(table.wave_heading), degrees))
        (frequency,) = np.flatnonzero(np.isclose(table.omega, omega))
        return table.values[0, heading, frequency, table.motions.index(motion)]

    return look_up


@pytest.fixture(scope="session")
def assert_is_yukun(entry):
    def check(table, *, share, degrees):
        for omega, heading, *polar in YUKUN:
            for motion, amplitude, phase in zip(("heave", "roll", "pitch"), polar[::2], polar[1::2], strict=True):
                found = entry(table, motion, omega, heading)
                assert abs(found) == pytest.approx(amplitude, rel=share, abs=1e-5), (motion, omega)
                if amplitude:
                    assert abs(np.angle(found / np.exp(1j * np.radians(phase)), deg=True)) < degrees, (motion, omega)

    return check


@pytest.fixture(scope="session")
def assert_follows_long_waves(entry):
    def check(table, omega, *, wavenumber=None):
        slope = wavenumber or omega**2 / 9.81
        for degrees in (40, 230):
            heading = np.radians(degrees)
            assert entry(table, "heave", omega, degrees) == pytest.approx(1, rel=0.02)
            assert entry(table, "roll", omega, degrees) == pytest.approx(-1j * slope * np.sin(heading), rel=0.05)
            assert entry(table, "pitch", omega, degrees) == pytest.approx(1j * slope * np.cos(heading), rel=0.03)

    return check
