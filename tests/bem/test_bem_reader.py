import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

from seastate_core import vessels
from seastate_core.errors import InputError
from seastate_core.vessels.formats.options import TableOptions
from seastate_core.vessels.formats.registry import read_table

DOFS = ("influenced_dof", "radiating_dof")
OMEGA = np.array([0.5, 1.0, 2.0])
# The oscillators below are no floating hull.
UNCHECKED = TableOptions(long_wave_check=False)
HEADINGS = np.radians([0, 45, 90, 135, 180])


def oscillators(*, speed=0.0, depth=np.inf):
    """Uncoupled roll and heave with inertia 3 + 1, stiffness 4 and a force of 4, so resonance is at 1 rad/s."""
    unit = np.eye(2)
    force = np.zeros((2, OMEGA.size, HEADINGS.size, 2))
    force[0] = 4
    return xr.Dataset(
        {
            "added_mass": (("omega", *DOFS), [unit] * 3),
            "radiation_damping": (("omega", *DOFS), [np.diag([0.0, 2.0])] * 3),
            "excitation_force": (("complex", "omega", "wave_direction", "influenced_dof"), force),
            "inertia_matrix": (DOFS, 3 * unit),
            "hydrostatic_stiffness": (DOFS, 4 * unit),
        },
        coords={
            "omega": OMEGA,
            "wave_direction": HEADINGS,
            "complex": ["re", "im"],
            "water_depth": depth,
            "forward_speed": speed,
            **{dim: ["Roll", "Heave"] for dim in DOFS},
        },
    )


@pytest.fixture
def read(tmp_path):
    def write_and_read(dataset, roll_damping=0.1):
        dataset.to_netcdf(tmp_path / "hull.nc")
        return read_table(tmp_path / "hull.nc", UNCHECKED, roll_damping=roll_damping)

    return write_and_read


@pytest.fixture
def yukun_file(public_data):
    return public_data / "rao-capytaine" / "yukun_capytaine.nc"


def test_yukun_file_with_damping_gives_the_reference_values(yukun_file, assert_is_yukun):
    table = read_table(yukun_file, roll_damping=0.1)
    assert_is_yukun(table, share=0.005, degrees=0.2)
    assert not table.lacks_roll_damping
    assert table.depth is None


def test_yukun_file_without_damping_is_marked_and_rolls_wildly(yukun_file, entry):
    table = read_table(yukun_file, roll_damping=None)
    assert table.lacks_roll_damping
    assert abs(entry(table, "roll", 0.6, 90)) > 25 * 0.6**2 / 9.81


def test_shipped_yukun_table_has_the_reference_values(assert_is_yukun, assert_follows_long_waves):
    table = read_table(Path(vessels.__file__).parent / "presets" / "yukun.csv")
    assert_is_yukun(table, share=0.03, degrees=3)
    assert_follows_long_waves(table, 0.1)


def test_a_resonant_motion_lags_its_force_by_a_quarter_period(read, entry):
    table = read(oscillators(), roll_damping=0.05)
    assert table.motions == ("heave", "roll")
    assert entry(table, "heave", 1, 90) == pytest.approx(-2j)
    assert entry(table, "roll", 1, 90) == pytest.approx(-1j / (2 * 0.05))


def test_a_file_without_roll_needs_no_roll_damping(read, entry):
    table = read(oscillators().sel(radiating_dof="Heave"), roll_damping=None)
    assert table.motions == ("heave",)
    assert not table.lacks_roll_damping
    assert entry(table, "heave", 1, 90) == pytest.approx(-2j)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("freq", OMEGA / (2 * np.pi)),
        ("period", 2 * np.pi / OMEGA),
        ("wavenumber", OMEGA**2 / 9.81),
        ("wavelength", 2 * np.pi * 9.81 / OMEGA**2),
    ],
)
def test_any_frequency_coordinate_is_read(read, entry, name, values):
    table = read(oscillators().assign_coords(omega=values).rename(omega=name))
    assert table.omega == pytest.approx(OMEGA)
    assert entry(table, "heave", 1, 90) == pytest.approx(-2j)


def test_wavelengths_in_shallow_water_travel_at_the_root_of_gravity_times_depth(read):
    table = read(oscillators(depth=2.0).assign_coords(omega=[400.0, 200, 100]).rename(omega="wavelength"))
    assert table.depth == 2
    assert table.omega == pytest.approx(2 * np.pi / np.array([400, 200, 100]) * np.sqrt(9.81 * 2), rel=0.005)


def test_zero_and_infinite_frequencies_are_dropped(read):
    assert read(oscillators().reindex(omega=[0, *OMEGA, np.inf])).omega == pytest.approx(OMEGA)


def test_the_excitation_is_the_sum_of_the_incident_and_diffracted_waves_forces(read, entry):
    dataset = oscillators()
    force = dataset.excitation_force
    parts = dataset.drop_vars("excitation_force").assign(Froude_Krylov_force=force + 1, diffraction_force=0 * force - 1)
    assert entry(read(parts), "heave", 1, 90) == pytest.approx(-2j)


@pytest.mark.parametrize("name", ["added_mass", "radiation_damping", "excitation_force"])
@pytest.mark.parametrize("failed", [0.5, 2.0])
def test_a_first_or_last_frequency_that_failed_is_dropped(read, entry, name, failed):
    dataset = oscillators()
    table = read(dataset.assign({name: dataset[name].where(dataset.omega != failed)}), roll_damping=0.05)
    assert table.omega == pytest.approx(OMEGA[failed != OMEGA])
    assert entry(table, "roll", 1, 90) == pytest.approx(-1j / (2 * 0.05))


def test_a_quarter_circle_is_mirrored_as_its_refusal_advises(read, tmp_path, entry):
    with pytest.raises(InputError, match="set fore_aft_symmetry = true"):
        read(oscillators().isel(wave_direction=[0, 2]))
    options = TableOptions(fore_aft_symmetry=True, long_wave_check=False)
    assert entry(read_table(tmp_path / "hull.nc", options, roll_damping=0.1), "heave", 1, 180) == pytest.approx(-2j)


def test_under_way_resonance_comes_at_the_encounter_frequency(read, entry):
    # In head seas at this speed, waves of 0.8 rad/s are met at 1 rad/s.
    speed = 0.2 * 9.81 / 0.8**2
    table = read(oscillators(speed=speed).assign_coords(omega=[0.4, 0.6, 0.8]))
    assert table.speed == pytest.approx([speed])
    assert entry(table, "heave", 0.8, 180) == pytest.approx(-2j)


def test_motions_are_moved_to_the_centre_of_gravity(read, entry):
    points = {"rotation_center": ("space", [0, -0.5, 0]), "center_of_mass": ("space", [9.81 * np.pi, 0, 0])}
    table = read(oscillators().assign_coords(points))
    # Half a metre to port, heave gains half the roll; half a wavelength downwave, the wave has the other sign.
    assert entry(table, "heave", 1, 90) == pytest.approx(-2j + 0.5 * -5j)
    assert entry(table, "heave", 1, 0) == pytest.approx(2j + 0.5 * 5j)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda d: d.drop_vars("inertia_matrix"), "no inertia_matrix.*center_of_mass"),
        (lambda d: d.drop_vars("hydrostatic_stiffness"), "no hydrostatic_stiffness"),
        (lambda d: d.drop_vars("excitation_force"), "no excitation_force"),
        (lambda d: xr.Dataset({"efth": ("freq", [1.0, 2.0])}), "not a Capytaine dataset"),
        (lambda d: d.assign_coords({dim: ["Roll", "Bend"] for dim in DOFS}), '"bend" is not a rigid motion'),
        (lambda d: d.drop_vars("water_depth").expand_dims(water_depth=[10, 20]), "2 values of water_depth"),
        (lambda d: d.assign(added_mass=d.added_mass.where(d.omega != 1)), "added_mass has no value at 1 rad/s"),
        (lambda d: d.assign(added_mass=d.added_mass * np.nan), "added_mass lacks values at every frequency"),
        (lambda d: d.rename(excitation_force="diffraction_force"), "no excitation_force"),
        (lambda d: d.assign(hydrostatic_stiffness=-d.hydrostatic_stiffness), "capsize"),
        (lambda d: d.assign_coords(forward_speed=6.0), "overtakes waves of 2 rad/s"),
    ],
)
def test_an_unusable_dataset_is_refused_with_its_cause(read, spoil, cause):
    with pytest.raises(InputError, match=f"hull.nc: .*{cause}"):
        read(spoil(oscillators()))


@pytest.mark.parametrize("kind", ["NETCDF4", "NETCDF3_64BIT"])
@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.95])
def test_a_truncated_file_is_refused(tmp_path, kind, share):
    path = tmp_path / "hull.nc"
    oscillators().to_netcdf(path, format=kind)
    assert read_table(path, UNCHECKED, roll_damping=0.1).motions == ("heave", "roll")
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=r"hull.nc: .*cut short"):
        read_table(path, UNCHECKED, roll_damping=0.1)


def test_reading_does_not_need_capytaine(tmp_path):
    oscillators().to_netcdf(tmp_path / "hull.nc")
    script = (
        "import pathlib, sys; sys.modules['capytaine'] = None\n"
        "from seastate_core.vessels.formats.registry import TableOptions, read_table\n"
        "read_table(pathlib.Path('hull.nc'), TableOptions(long_wave_check=False), roll_damping=0.1)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
