"""One made-up hull, written in each format from that format's own description."""

import cmath
import math

import numpy as np
import pytest

G = 9.81
MOTIONS = ("surge", "sway", "heave", "roll", "pitch", "yaw")
OMEGAS = (0.1, 0.15, 0.25, 0.4, 0.8, 1.25)
HALF = (0, 45, 90, 135, 180)
FOOT = 0.3048


def hull(omega, heading, speed=0.0):
    """Six motions in the toolbox's conventions, at a wave heading in degrees."""
    k, cos, sin = omega**2 / G, math.cos(math.radians(heading)), math.sin(math.radians(heading))

    def resonance(natural):
        ratio = (omega - k * speed * cos) / natural
        return math.exp(-8 * k) / (1 - ratio**2 + 0.3j * ratio)

    drift = math.exp(-8 * k)
    return np.array(
        [
            -1j * cos * drift,
            -1j * sin * drift,
            resonance(0.9),
            -1j * k * sin * resonance(0.6),
            1j * k * cos * resonance(1.0),
            k * sin * cos * drift,
        ]
    )


def assert_is_hull(table, omegas=OMEGAS, speeds=(0.0,), step=45, motions=MOTIONS, rel=1e-4):
    headings = np.arange(0, 360, step)
    assert table.motions == motions
    assert table.speed == pytest.approx(speeds)
    assert np.degrees(table.wave_heading) == pytest.approx(headings, abs=1e-3)
    assert table.omega == pytest.approx(sorted(omegas), rel=rel)
    expected = np.array([[[hull(w, mu, u) for w in sorted(omegas)] for mu in headings] for u in speeds])
    np.testing.assert_allclose(
        table.values, expected[..., [MOTIONS.index(motion) for motion in motions]], rtol=rel, atol=rel / 100
    )


def polar(values, sign=1):
    return [part for value in values for part in (abs(value), sign * math.degrees(cmath.phase(value)))]


def save(path, text):
    path.write_text(text, encoding="utf-8", newline="")
    return path


DECLARED = """\
# heading_zero = following
# heading_90 = from starboard
# phase_convention = lead
# axes = forward-port-up
"""
TITLES = (
    "Heading (deg),Period (s),Heave amp (m/m),Heave phase (deg),"
    "Roll amp (deg/m),Roll phase (deg),Pitch amp (deg/m),Pitch phase (deg)"
)
THREE = ("heave", "roll", "pitch")


def plain(declared=DECLARED, titles=TITLES, headings=HALF, omegas=OMEGAS, row=None):
    def usual(heading, omega):
        return [heading, math.tau / omega, *polar(hull(omega, heading)[2:5] * [1, 180 / math.pi, 180 / math.pi])]

    rows = [",".join(f"{cell:.8g}" for cell in (row or usual)(mu, w)) for mu in headings for w in omegas]
    return declared + "\n".join([titles, *rows]) + "\n"


def matrix(motion):
    rows = [",".join([str(w), *(str(complex(hull(w, mu)[MOTIONS.index(motion)])) for mu in HALF)]) for w in OMEGAS]
    units = "# heading_unit = deg\n# frequency_unit = rad/s\n# rotation_unit = rad/m\n"
    return DECLARED + units + "\n".join(["," + ",".join(map(str, HALF)), *rows]) + "\n"


def wamit(ulen=1.0, first_column=lambda omega: math.tau / omega, first_mode=1):
    return "".join(
        f"{first_column(w):14.6E}{mu:14.6E}{mode:6d}"
        + "".join(f"{number:14.6E}" for number in (*polar([value]), value.real, value.imag))
        + "\n"
        for w in OMEGAS
        for mu in HALF
        for mode, value in enumerate(hull(w, mu) * [1, 1, 1, ulen, ulen, ulen], first_mode)
    )


def veres(speeds=(0.0, 4.0)):
    lines = [" MOTION TRANSFER FUNCTIONS - VERES", " Run name:", " Ship name: A", " Loading:", "", " ShipX"]
    lines += ["1025.0 9.81", "80.0 16.0 5.0", "1.0 6.0", f"{len(speeds)} {len(HALF)} {len(OMEGAS)} 6"]
    for speed in speeds:
        lines.append(f"{speed} 0.0 0.0 1.0 5.0")
        for heading in HALF:
            lines.append(f"{heading:.2f}")
            for omega in OMEGAS:
                # The axes are turned half round about z.
                values = hull(omega, heading + 180, speed) * [-1, -1, 1, -1, -1, 1]
                lines += [str(omega), *(f"{n} {v.real:.8E} {v.imag:.8E}" for n, v in enumerate(values, 1))]
    return "\n".join(lines) + "\n"


def aqwa(unit=1.0, structures=(1,)):
    def page(structure, title, headings, scale):
        text = f"1\n * * * * P A R A M E T E R S   F O R   S T R U C T U R E   {structure} * * * *\n\n"
        text += f"      {title}\n      -----\n PERIOD FREQ DIRECTION X Y Z RX RY RZ\n (SECS)  (RAD/S) (DEGREES)\n"
        for heading in headings:
            text += "\n"
            for omega in OMEGAS:
                parts = polar(scale * hull(omega, heading) * ([1] * 3 + [math.degrees(unit)] * 3), -1)
                text += f"{math.tau / omega:8.2f}{omega:8.3f}" + (
                    f"{heading:10.2f}" if omega == OMEGAS[0] else " " * 10
                )
                text += "".join(f"{a:10.4f}{p:8.2f}" for a, p in zip(parts[::2], parts[1::2], strict=True)) + "\n"
        return text

    title = "R.A.O.S-VARIATION WITH WAVE PERIOD/FREQUENCY"
    text = f"  WATER  DEPTH  . . . . = {5000 / unit:.4f}\n  ACCELERATION  DUE  TO GRAVITY . . . = {G / unit:.3f}\n"
    for structure in structures:
        scale = 1 if structure == structures[-1] else 0.5
        text += page(structure, title, (-180, -135, -90, -45), scale) + page(structure, title, HALF, scale)
        text += page(structure, "VEL " + title, HALF, 0.1j)
    return text + "1\n FINISH DATE\n"


def orcaflex(
    row=None, headings=HALF, omegas=lambda heading: OMEGAS, general="UnitsSystem: SI", origins="[~, ~, ~]", **changes
):
    def usual(heading, omega):
        return [math.tau / omega, *polar(hull(omega, heading) * ([1] * 3 + [180 / math.pi] * 3), -1)]

    conventions = {
        "Length": 80,
        "RAOResponseUnits": "degrees",
        "RAOWaveUnit": "amplitude",
        "WavesReferredToBy": "period (s)",
        "RAOPhaseConvention": "lags",
        "RAOPhaseUnitsConvention": "degrees",
        "RAOPhaseRelativeToConvention": "crest",
        "SurgePositive": "forward",
        "SwayPositive": "port",
        "HeavePositive": "up",
        "RollPositiveStarboard": "down",
        "PitchPositiveBow": "down",
        "YawPositiveBow": "port",
        "Symmetry": "xz plane",
    } | changes
    titles = ", ".join(f"RAO{motion.title()}{part}" for motion in MOTIONS for part in ("Amp", "Phase"))
    lines = ["%YAML 1.1", "---", "General:", f"  {general}", "VesselTypes:", "  - Name: Supply"]
    lines += [f"    {key}: {value}" for key, value in conventions.items() if value is not None]
    lines += ["    Draughts:", "      - Name: Loaded", "        DisplacementRAOs:", "          RAOOrigin: [2, 0, 0]"]
    lines += [f"          PhaseOrigin: {origins}", "          RAOs:"]
    for heading in headings:
        lines += [f"            - RAODirection: {heading}", f"              RAOPeriodOrFrequency, {titles}:"]
        for omega in omegas(heading):
            lines.append(f"                - [{', '.join(f'{cell:.8g}' for cell in (row or usual)(heading, omega))}]")
    return "\n".join([*lines, "..."]) + "\n"
