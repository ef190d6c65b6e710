"""The coupled equation of motion, from the forces and coefficients in a Capytaine dataset of any layout."""

import math
from typing import Any

import numpy as np
import xarray as xr
from scipy.optimize import brentq

from seastate_core.errors import InputError
from seastate_core.quantities import ALL_MOTIONS
from seastate_core.vessels.tables.resonances import free_roll_inertia
from seastate_core.vessels.tables.table import ResponseTable, make_table, require_size
from seastate_kernels.constants import GRAVITY
from seastate_kernels.jit import Array

_FREQUENCIES = ("omega", "freq", "period", "wavenumber", "wavelength")
CASES = ("forward_speed", "wave_direction", "omega")
DOFS = ("influenced_dof", "radiating_dof")
_SOLVED = ("added_mass", "radiation_damping", "excitation_force")
_FORCE_PARTS = ("Froude_Krylov_force", "diffraction_force")
_HYDROSTATIC = ("inertia_matrix", "hydrostatic_stiffness")


def tidy(dataset: xr.Dataset, place: object) -> xr.Dataset:
    """One body's coefficients and complex forces on `CASES` and `DOFS`, with `wavenumber` beside `omega`."""
    if "excitation_force" not in dataset and all(name in dataset for name in _FORCE_PARTS):
        incident, diffracted = (dataset[name] for name in _FORCE_PARTS)
        dataset = dataset.assign(excitation_force=incident + diffracted)
    _require_variables(dataset, place)
    return _on_cases(_on_omega(_rigid_motions(_one_water(dataset, place), place), place), place)


def _require_variables(dataset: xr.Dataset, place: object) -> None:
    if not any(name in dataset for name in _SOLVED) or not any(name in dataset for name in _FREQUENCIES):
        raise InputError(f"{place}: is not a Capytaine dataset. Give a file from capytaine.export_dataset.")
    if missing := [name for name in (*_SOLVED, *DOFS, "wave_direction") if name not in dataset]:
        raise InputError(
            f"{place}: has no {' or '.join(missing)}. "
            "Solve it again with both radiating_dof and wave_direction in the test matrix."
        )
    if missing := [name for name in _HYDROSTATIC if name not in dataset or dataset[name].isnull().all()]:
        raise InputError(
            f"{place}: has no {' or '.join(missing)}, so the motions cannot be solved for. "
            "Give the body a center_of_mass, and solve it again with hydrostatics=True."
        )


def _one_water(dataset: xr.Dataset, place: object) -> xr.Dataset:
    """One body in one kind of water, with Capytaine's defaults for what the dataset leaves out."""
    for name in ("water_depth", "rho", "g", "body"):
        if dataset.sizes.get(name, 1) > 1:
            raise InputError(
                f"{place}: has {dataset.sizes[name]} values of {name}. "
                f"Keep one with dataset.sel({name}=...), and export it again."
            )
        if name in dataset.dims:
            dataset = dataset.squeeze(name)
    defaults = {"water_depth": math.inf, "g": GRAVITY, "forward_speed": 0.0}
    return dataset.assign_coords({name: value for name, value in defaults.items() if name not in dataset})


def _rigid_motions(dataset: xr.Dataset, place: object) -> xr.Dataset:
    """The degrees of freedom that were solved for, under our names and in our order."""
    dataset = _with_dimensions(dataset, DOFS)
    dataset = dataset.assign_coords({dim: np.char.lower(dataset[dim].values.astype(str)) for dim in DOFS})
    moving = set(dataset.radiating_dof.values.tolist())
    if strange := moving - (set(ALL_MOTIONS) & set(dataset.influenced_dof.values.tolist())):
        raise InputError(
            f'{place}: "{min(strange)}" is not a rigid motion of one body, with the force on it. '
            "Solve one body with capytaine.rigid_body_dofs."
        )
    return dataset.sel({dim: [name for name in ALL_MOTIONS if name in moving] for dim in DOFS})


def _on_omega(dataset: xr.Dataset, place: object) -> xr.Dataset:
    """Indexed by finite, positive `omega`, with `wavenumber` beside it."""
    present = [name for name in _FREQUENCIES if name in dataset]
    given = next((name for name in present if name in dataset.dims), present[0])
    dataset = _with_dimensions(dataset.drop_vars(set(present) - {given}), (given,))
    dataset = dataset.isel({given: np.isfinite(dataset[given].values) & (dataset[given].values > 0)})
    if not dataset.sizes[given]:
        raise InputError(f"{place}: has only zero or infinite frequencies. Solve it for some waves.")
    counts = {"speed": "forward_speed", "heading": "wave_direction", "frequency": given}
    require_size(place, {name: dataset[axis].size for name, axis in counts.items()})

    gravity, depth = float(dataset.g), float(dataset.water_depth)
    values = dataset[given].values.astype(float)
    if given in ("period", "wavelength"):
        values = math.tau / values
    if given in ("wavenumber", "wavelength"):
        wavenumber = values
        omega = np.sqrt(gravity * wavenumber * np.tanh(wavenumber * depth))
    else:
        omega = values * math.tau if given == "freq" else values
        wavenumber = np.array([_wavenumber(each**2 / gravity, depth) for each in omega])
    dataset = dataset.assign_coords({given: omega}).rename({} if given == "omega" else {given: "omega"})
    return dataset.assign_coords(wavenumber=("omega", wavenumber)).sortby("omega")


def _wavenumber(deep: float, depth: float) -> float:
    return float(brentq(lambda k: k * math.tanh(k * depth) - deep, deep, 2 * deep + 2 / depth))


def _on_cases(dataset: xr.Dataset, place: object) -> xr.Dataset:
    """Complete coefficients and complex forces, for each speed, direction and frequency."""
    dataset = _with_dimensions(dataset, CASES)
    force = dataset.excitation_force
    if "complex" in force.dims:
        dataset["excitation_force"] = force.isel(complex=0, drop=True) + 1j * force.isel(complex=1, drop=True)
    for name in ("added_mass", "radiation_damping"):
        if "wave_direction" in dataset[name].dims:
            # At rest, radiation is stored under direction 0 alone, even where no wave has that direction.
            at_rest = dataset[name].mean("wave_direction")
            dataset[name] = dataset[name].where(dataset.forward_speed != 0, at_rest)
    dataset = dataset.dropna("wave_direction", how="all", subset=["excitation_force"])

    for name in (*_SOLVED, *_HYDROSTATIC):
        if others := set(dataset[name].dims) - {*CASES, *DOFS}:
            raise InputError(f"{place}: {name} also varies with {others.pop()}. Keep one value, and export it again.")
    return _solved_range(dataset, place)


def _solved_range(dataset: xr.Dataset, place: object) -> xr.Dataset:
    """Without the lowest and highest frequencies, where Capytaine failed and stored NaN.

    A failure between solved frequencies is refused, since a resonance could lie in the gap.
    """
    solved: dict[str, Array] = {}
    for name in (*_SOLVED, *_HYDROSTATIC):
        finite = (abs(dataset[name]) < np.inf).broadcast_like(dataset.omega).transpose("omega", ...).values
        solved[name] = np.asarray(finite.all(axis=tuple(range(1, finite.ndim))))
        if not (finite.size and solved[name].any()):
            raise InputError(f"{place}: {name} lacks values at every frequency. Solve it again.")
    whole = np.flatnonzero(np.all(list(solved.values()), axis=0))
    kept = slice(whole[0], whole[-1] + 1) if whole.size else slice(None)
    for name, has_values in solved.items():
        if (failed := dataset.omega.values[kept][~has_values[kept]]).size:
            raise InputError(
                f"{place}: {name} has no value at {failed[0]:.4g} rad/s, where Capytaine may have failed. "
                "Leave that frequency out, or solve it again."
            )
    return dataset.isel(omega=kept)


def _with_dimensions(dataset: xr.Dataset, names: tuple[str, ...]) -> xr.Dataset:
    """Give the solved variables back the axes that were squeezed out for having one value."""
    for name in names:
        if name not in dataset.dims:
            along = (*_SOLVED, *_HYDROSTATIC) if name in DOFS else _SOLVED
            expanded = {
                key: dataset[key].expand_dims(name)
                for key in along
                if (key, name) != ("excitation_force", "radiating_dof")
            }
            dataset = dataset.drop_vars(name).assign(expanded)
    return dataset


def table_from_dataset(
    dataset: xr.Dataset, *, roll_damping: float | None, place: object, **particulars: Any
) -> ResponseTable:
    """Solve the coupled equation of motion, for the motions of the centre of gravity.

    `roll_damping` is a share of the critical damping at the natural frequency in roll.
    """
    dataset = tidy(dataset, place)
    motions = tuple(str(name) for name in dataset.radiating_dof.values)

    damping = dataset.radiation_damping
    if roll_damping and "roll" in motions:
        stiffness = float(dataset.hydrostatic_stiffness.sel(dict.fromkeys(DOFS, "roll")))
        natural = _natural_roll_frequency(dataset, stiffness, motions, place)
        in_roll = (dataset.influenced_dof == "roll") & (dataset.radiating_dof == "roll")
        damping = damping + in_roll * 2 * roll_damping * stiffness / natural

    omega_e = _encounter_frequency(dataset, place)
    inertia = dataset.inertia_matrix + dataset.added_mass
    impedance = dataset.hydrostatic_stiffness - omega_e**2 * inertia - 1j * omega_e * damping
    force = dataset.excitation_force.broadcast_like(omega_e).transpose(*CASES, "influenced_dof")
    try:
        values = np.linalg.solve(impedance.transpose(*CASES, *DOFS).values, force.values[..., None])[..., 0]
    except np.linalg.LinAlgError:
        raise InputError(f"{place}: the equation of motion has no solution. Check the body's inertia_matrix.") from None

    depth = float(dataset.water_depth)
    return make_table(
        speed=dataset.forward_speed.values,
        wave_heading=dataset.wave_direction.values,
        omega=dataset.omega.values,
        motions=motions,
        # Capytaine's time factor is exp(−iωt).
        values=_at_centre_of_gravity(values, dataset, motions).conj(),
        place=place,
        draught=float(dataset.draught) if "draught" in dataset else None,
        depth=depth if math.isfinite(depth) else None,
        lacks_roll_damping=roll_damping is None and "roll" in motions,
        **particulars,
    )


def _encounter_frequency(dataset: xr.Dataset, place: object) -> xr.DataArray:
    doppler = dataset.wavenumber * dataset.forward_speed * np.cos(dataset.wave_direction)
    omega_e: xr.DataArray = dataset.omega - doppler
    if (omega_e <= 0).any():
        # Capytaine turns such a wave round, which does not give the signed frequency's solution.
        first = float(dataset.omega.where(omega_e <= 0).min())
        raise InputError(
            f"{place}: the vessel overtakes waves of {first:.4g} rad/s and above, where Capytaine's results "
            "cannot be used. Export only the frequencies below that, or a lower forward_speed."
        )
    return omega_e


def _natural_roll_frequency(dataset: xr.Dataset, stiffness: float, motions: tuple[str, ...], place: object) -> float:
    """Where stiffness and inertia balance. Beyond the dataset's frequencies, added mass is held constant."""
    # In beam seas the vessel meets the waves at their own frequency, whatever its speed.
    abeam = np.abs(np.cos(dataset.wave_direction.values)).argmin()
    case = dataset.isel(forward_speed=np.abs(dataset.forward_speed.values).argmin(), wave_direction=abeam)
    matrices = (case.inertia_matrix + case.added_mass).transpose("omega", *DOFS).values
    omega, inertia = dataset.omega.values, free_roll_inertia(matrices, motions)
    if stiffness <= 0 or inertia[-1] <= 0:
        raise InputError(
            f"{place}: the stiffness or inertia in roll is not positive, so the body would capsize. "
            "Lower its center_of_mass, check its inertia_matrix, and solve it again."
        )
    highest = omega[-1] + math.sqrt(stiffness / inertia[-1])
    return float(brentq(lambda w: w**2 * np.interp(w, omega, inertia) - stiffness, 0, highest))


def _at_centre_of_gravity(values: Array, dataset: xr.Dataset, motions: tuple[str, ...]) -> Array:
    """Refer the motions and the waves' phase to the centre of gravity, where the dataset has it."""
    known = [
        dataset[name].values
        for name in ("rotation_center", "center_of_mass")
        if name in dataset and dataset[name].shape == (3,) and dataset[name].notnull().all()
    ]
    if not known:
        return values
    pivot, centre = known[0], known[-1]
    columns = [ALL_MOTIONS.index(name) for name in motions]
    six = np.zeros((*values.shape[:-1], 6), complex)
    six[..., columns] = values
    six[..., :3] += np.cross(six[..., 3:], centre - pivot)
    direction = dataset.wave_direction.values
    downwave = centre[0] * np.cos(direction) + centre[1] * np.sin(direction)
    return np.asarray(six[..., columns] / np.exp(1j * np.outer(downwave, dataset.wavenumber))[..., None])
