import numpy as np
import pytest

from seastate_core import InputError, Vessel, load_vessel
from seastate_core.vessels.responses.raos import response_of


def response(vessel, **wave):
    return np.array(list(response_of(vessel).at(**wave).values()))


USV = load_vessel("usv")
SHIP = Vessel(
    name="ship", length=105, breadth=18, draught=5.4, mass=5878.8e3, gm=1.7, roll_gyradius=6.3,
    response={"model": "closed-form"},
)  # fmt: skip

# Frequency, heading and speed; then the amplitude and phase of heave, roll and pitch.
REFERENCE = [
    (USV, 0.6, 180, 0, 0.999815, -0.00553629, 0, 0, 0.0366939, -90.0055),
    (USV, 1, 90, 0, 1.00038, -0.0431095, 0.102316, -91.6635, 0, 0),
    (USV, 2, 130, 0, 0.992888, -0.709710, 0.313986, -93.5433, 0.261492, -90.7097),
    (USV, 1.2, 130, 2, 1.01508, -0.853412, 0.114024, -92.3546, 0.0958366, -90.8534),
    (USV, 2, 180, 1, 1.03182, -4.06461, 0, 0, 0.425703, -94.0646),
    (USV, 2, 30, 2, 0.909973, 2.43537, 0.193267, -92.1821, 0.324171, 92.4354),
    (USV, 2.5, 20, 5, 0.768593, 4.17840, 0.185561, -89.1917, 0.472126, 94.1784),
    (SHIP, 0.3, 150, 0, 0.974709, -0.276133, 0.00557751, -97.5029, 0.00783559, -90.2761),
    (SHIP, 0.5, 120, 0, 0.951726, -2.31419, 0.0500158, -117.651, 0.0125049, -92.3142),
    (SHIP, 0.5, 240, 0, 0.951726, -2.31419, 0.0500158, 62.3495, 0.0125049, -92.3142),
    (SHIP, 0.6, 90, 0, 1.05513, -5.12970, 0.151207, -175.762, 0, 0),
    (SHIP, 0.6, 150, 6, 0.926421, -28.6098, 0.0118485, 110.200, 0.0369165, -118.610),
    (SHIP, 0.7, 40, 6, 0.344150, 6.69515, 0.0260701, -111.540, 0.0190004, 96.6951),
    (SHIP, 1.8, 30, 8, 0.00981039, 152.793, 0.00307450, -65.0779, 0.000714410, -117.207),
]


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: f"{row[0].name}-{row[1]}-{row[2]}-{row[3]}")
def test_the_closed_form_gives_the_reference_values(row):
    vessel, omega, heading, speed, *values = row
    expected = np.array(values[::2]) * np.exp(1j * np.radians(values[1::2]))
    found = response(vessel, omega=omega, wave_heading=np.radians(heading), speed=speed)
    np.testing.assert_allclose(found, expected, rtol=2e-5, atol=1e-12)


def test_a_buoy_follows_the_surface_and_its_slope():
    k, heading = 1.5**2 / 9.81, 0.7
    found = response(load_vessel("buoy"), omega=1.5, wave_heading=heading, speed=0)
    np.testing.assert_allclose(found, [1, -1j * k * np.sin(heading), 1j * k * np.cos(heading)], rtol=1e-6)


def test_the_response_is_finite_where_the_vessel_keeps_pace_with_the_wave():
    k = 2.0**2 / 9.81
    heave = response(USV, omega=2.0, wave_heading=0.0, speed=9.81 / 2)[0]
    assert heave == pytest.approx(np.exp(-k * 0.16) * (1 - k * 0.16) * np.sinc(k * 2.05 / 2 / np.pi), rel=1e-5)


BOAT = "length = 8\nbreadth = 2.5\ndraught = 0.6\nmass = 4000\nroll_period = 2.5\n"


def test_a_vessel_file_from_windows_reads_like_a_clean_one(tmp_path):
    (tmp_path / "boat.toml").write_bytes(b"\xef\xbb\xbf" + BOAT.replace("\n", "\r\n").encode())
    vessel = load_vessel(tmp_path / "boat.toml")
    assert vessel.name == "boat"
    assert vessel.hull == pytest.approx((8, 4000 / (1025 * 8 * 0.6), 0.6, 2.5, 0.1))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("length = 8", "length = -8", "length is -8"),
        ("length = 8", "length = nan", "length is nan"),
        ("length = 8", "length = true", "length is True"),
        ("length = 8", "length = 8,5", "line 1"),
        ("length = 8", "length = 2", "greater than length"),
        ("draught", "draft", 'Write "draught"'),
        ("mass = 4000", "mass = 4", "kilograms"),
        ("mass = 4000", "mass = 40000", "block coefficient 3.25"),
        ("mass = 4000", "mass = 4000\nblock_coefficient = 0.8", "Correct one"),
        ("roll_period = 2.5", "", "gm .* or roll_period"),
        ("roll_period = 2.5", "gm = -0.1", "gm is -0.1"),
        ("length = 8", "format_version = 3\nlength = 8", "Upgrade seastate"),
    ],
)
def test_an_impossible_vessel_is_refused_with_the_cause(tmp_path, old, new, message):
    (tmp_path / "boat.toml").write_text(BOAT.replace(old, new))
    with pytest.raises(InputError, match=f"boat.toml: .*{message}"):
        load_vessel(tmp_path / "boat.toml")
