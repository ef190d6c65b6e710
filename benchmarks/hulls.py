"""The response from main dimensions against Capytaine and VERES.

Usage: python hulls.py [rest] [speed] [s175] [cost]

Errors are in percent: the RMS of the complex difference over that of the reference, for heave, roll and pitch.
`s175` needs SEASTATE_TEST_DATA.
"""

import math
import os
import sys
import time
from itertools import product
from pathlib import Path

import numpy as np

import seastate_core as seastate
from seastate_core.features.cross import Cross
from seastate_core.quantities import ALL_MOTIONS, MOTIONS
from seastate_core.simulation.generate import generate
from seastate_core.simulation.sources import make_source
from seastate_core.vessels.bem.hull import make_hull
from seastate_core.vessels.bem.solve import solve_table
from seastate_core.vessels.bem.water import forget_matrices, quiet_capytaine
from seastate_core.vessels.hulls.radiation import hydrodynamics_of
from seastate_core.vessels.responses.raos import response_of
from seastate_core.vessels.responses.solved import Solved
from seastate_core.vessels.responses.tabulated import Tabulated

SEED = 31415


def fleet(seed=SEED):
    """Sixteen monohulls and four catamarans of 2 to 300 m, in proportions drawn at random."""
    rng, vessels = np.random.default_rng(seed), []
    for place, length in enumerate([*np.geomspace(2, 300, 16), 3, 12, 35, 90]):
        is_catamaran, size = place >= 16, math.log(length / 2) / math.log(150)
        breadth = length / (rng.uniform(2, 3.8) if is_catamaran else rng.uniform(2.4, 3.6) + size * rng.uniform(2, 4))
        hull_breadth = breadth * rng.uniform(0.18, 0.32) if is_catamaran else breadth
        particulars = {
            "length": length,
            "breadth": breadth,
            "draught": hull_breadth / (rng.uniform(1.3, 2.6) if is_catamaran else rng.uniform(2.2, 5)),
            "block_coefficient": rng.uniform(0.4, 0.7 if is_catamaran else 0.92),
            "roll_damping": rng.uniform(0.04, 0.15),
        }
        if is_catamaran:
            particulars |= {"hulls": 2, "hull_breadth": hull_breadth}
        elif place % 2:
            particulars["gm"] = breadth * rng.uniform(0.05, 0.18)
        else:
            particulars["roll_period"] = 0.8 * breadth / math.sqrt(breadth * rng.uniform(0.05, 0.15))
        vessels.append(seastate.Vessel(name=f"{length:.3g} m{' catamaran' * is_catamaran}", **particulars))
    return vessels


def wave_band(length, count):
    """Waves from ten times the hull's length down to a third of it."""
    return np.linspace(*np.sqrt(math.tau * 9.81 / (length * np.array([10, 1 / 3]))), count)


def errors(found, reference):
    given = np.isfinite(reference["heave"])
    return [
        100 * np.linalg.norm((found[name] - reference[name])[given]) / np.linalg.norm(reference[name][given])
        for name in MOTIONS
    ]


def cells(numbers):
    return " | ".join(f"{each:.1f}" for each in numbers)


def capytaines_own(vessel, *, omega, wave_heading, speed, depth=math.inf, panels=None):
    """Motions (omega, heading) from Capytaine's radiation and diffraction forces, with its own terms for speed.

    They are NaN where the vessel nearly keeps pace with the wave or overtakes it, which Capytaine does not solve.
    """
    solved = Solved(vessel)
    loading, motions = solved.loading, np.full((len(omega), len(wave_heading), 6), np.nan, complex)
    viscous = np.diag(
        [0, 0, 0, loading.roll_damping * loading.roll_stiffness * solved.hull.roll_period / math.pi, 0, 0]
    )
    with quiet_capytaine() as capytaine:

        class Engine(capytaine.DefaultMatrixEngine):
            """Under way, each problem at a frequency would build this same matrix again."""

            kept = (None, None)

            def build_fullK_matrix(self, points, mesh, **water):
                if self.kept[0] != water:
                    self.kept = water, np.array(super().build_fullK_matrix(points, mesh, **water))
                return self.kept[1]

        hull = make_hull(capytaine, solved.shape.panels() if panels is None else panels, mirrored=[0, 1])
        height = hull.surface.metacentre - loading.gm
        dofs = capytaine.rigid_body_dofs(rotation_center=(0, 0, height))
        body, solver = (
            capytaine.FloatingBody(hull.wetted, dofs, lid_mesh=hull.lid),
            capytaine.BEMSolver(engine=Engine()),
        )
        for i, j in np.ndindex(motions.shape[:2]):
            case = {"body": body, "omega": omega[i], "wave_direction": wave_heading[j], "forward_speed": speed}
            case |= {"rho": 1025, "water_depth": depth}
            diffraction = capytaine.DiffractionProblem(**case)
            met = omega[i] - diffraction.wavenumber * speed * math.cos(wave_heading[j])
            if met < omega[i] / 4:
                continue
            if speed or not j:
                forget_matrices()
                results = [solver.solve(capytaine.RadiationProblem(radiating_dof=dof, **case)) for dof in dofs]
                radiation = np.transpose([list(each.forces.values()) for each in results])
            force = [row["Froude_Krylov_force"] + row["diffraction_force"] for row in solver.solve(diffraction).records]
            impedance = hull.surface.stiffness(height) - met**2 * loading.inertia - 1j * met * viscous - radiation
            motions[i, j] = np.linalg.solve(impedance, force).conj()
    return dict(zip(ALL_MOTIONS, np.moveaxis(motions, 2, 0), strict=True))


def at_rest():
    print("| Hull | Heave | Roll | Pitch | From dimensions, ms | `vessel solve`, s | Ratio |")
    for vessel in fleet():
        waves = {"omega": wave_band(vessel.length, 60)[:, None], "wave_heading": np.radians(range(0, 181, 10))}
        seconds = []
        for _ in range(3):
            hydrodynamics_of.cache_clear()
            started = time.perf_counter()
            found = Solved(vessel).at(**waves, speed=0)
            seconds.append(time.perf_counter() - started)
        started = time.perf_counter()
        table = solve_table(vessel.model_copy(update={"moored": True}))
        theirs, ours = time.perf_counter() - started, min(seconds)
        off = errors(found, Tabulated(vessel, table).at(**waves, speed=0))
        print(f"| {vessel.name} | {cells(off)} | {1000 * ours:.0f} | {theirs:.1f} | {theirs / ours:.0f} |", flush=True)


def under_way():
    print("| Hull | Froude number | Heave | Roll | Pitch |")
    for place, froude in (
        (1, 0.25),
        (4, 0.12),
        (7, 0.25),
        (10, 0.25),
        (12, 0.12),
        (15, 0.2),
        (13, 0.25),
        (17, 0.12),
        (18, 0.25),
    ):
        vessel = fleet()[place]
        omega, headings = wave_band(vessel.length, 8), np.radians([10, 50, 90, 130, 170])
        speed = froude * math.sqrt(9.81 * vessel.length)
        found = Solved(vessel).at(omega=omega[:, None], wave_heading=headings, speed=speed)
        off = errors(found, capytaines_own(vessel, omega=omega, wave_heading=headings, speed=speed))
        print(f"| {vessel.name} | {froude} | {cells(off)} |", flush=True)


def s175():
    sizes = {"name": "s175", "length": 175, "breadth": 25.4, "draught": 9.5, "mass": 24589e3}
    file = {"file": Path(os.environ["SEASTATE_TEST_DATA"], "rao-mss/s175/input.re1")}
    veres = response_of(seastate.Vessel(**sizes, response=file))
    table = veres.table
    at_rest = type(table)(**vars(table) | {"speed": table.speed[:1], "values": table.values[:1]})
    waves = {"omega": table.omega[(table.omega > 0.25) & (table.omega < 0.9), None], "wave_heading": table.wave_heading}
    responses = {
        "Main dimensions": Solved(seastate.Vessel(**sizes, gm=0.996)),
        "The closed form": response_of(seastate.Vessel(**sizes, gm=0.996, response={"model": "closed-form"})),
        "Its table at rest": Tabulated(veres.vessel, at_rest),
    }
    print("| S175 from | Knots | Heave | Roll | Pitch |")
    for title, response in responses.items():
        for speed in table.speed[::2]:
            off = errors(response.at(**waves, speed=speed), veres.at(**waves, speed=speed))
            print(f"| {title} | {speed / 0.5144:.0f} | {cells(off)} |")


def cost():
    print("| Hull | An `open` record with its features, µs | With the closed form | Ratio |")
    for vessel in fleet()[1:16:7]:
        sea, seconds = seastate.load_sea("open", vessel), {}
        for _, model in product(range(5), ("solved", "closed-form")):
            source = make_source(seastate.Vessel(**dict(vessel) | {"response": {"model": model}}), sea, 1, ())
            started = time.perf_counter()
            generate(source, range(1000), [Cross.for_sea(sea)])
            seconds[model] = min(time.perf_counter() - started, seconds.get(model, math.inf))
        ours, theirs = seconds.values()
        print(f"| {vessel.name} | {1000 * ours:.0f} | {1000 * theirs:.0f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    for name, part in {"rest": at_rest, "speed": under_way, "s175": s175, "cost": cost}.items():
        if name in (sys.argv[1:] or [name]):
            part()
