"""Files of spectra that the tests write, whose heights, directions and spreads are known."""

import gzip

import numpy as np
import pytest
import xarray as xr
from scipy import integrate, special

import seastate_core as seastate
from seastate_core import InputError
from seastate_core.waves.climate import Climate
from seastate_core.waves.spectra_files import SpectraFile, read_spectra

HERTZ = np.arange(3, 41) / 100
# A triangle of 5 m²/Hz on a base of 0.1 Hz holds 0.25 m², which is an Hs of 2 m.
DENSITY = np.interp(HERTZ, [0.05, 0.1, 0.15], [0, 5, 0])
DEGREES = np.arange(0, 360, 10.0)
# A von Mises distribution from 250°, per radian.
SPREADING = np.exp(8 * np.cos(np.radians(DEGREES - 250))) / (2 * np.pi * special.i0(8))
PER_RADIAN = DENSITY[:, None] * SPREADING
PER_DEGREE = PER_RADIAN * np.pi / 180


def seas(path):
    """Each spectrum's Hs, the direction that it comes from, and its spread."""
    climate = Climate(*read_spectra(path), path)
    first = climate.first_moments
    spread = np.degrees(np.sqrt(2 - 2 * abs(first)))
    return np.column_stack([4 * np.sqrt(climate.moments[:, 0]), (180 - np.angle(first, deg=True)) % 360, spread])


def assert_sea(path, direction=250, spread=None):
    found = seas(path)
    assert found[:, 0] == pytest.approx(2, rel=2e-3)
    assert direction is None or found[:, 1] == pytest.approx(direction, abs=0.05)
    assert spread is None or found[:, 2] == pytest.approx(spread, abs=0.06)


def harmonic(path, order):
    """The mean of exp(i order direction) at the peak, by quadrature of a density that is even in each sector."""
    _, direction, density = read_spectra(path)
    assert density.min() >= 0
    fine = direction[:, None] + np.radians(np.arange(-4.95, 5, 0.1))
    return np.average(np.exp(1j * order * fine).mean(axis=1), weights=density[0, 7])


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


def ndbc_netcdf(folder, *, density=DENSITY, alpha1=250, alpha2=250, r1=0.9, r2=0.7, units="(meter * meter)/Hz"):
    values = {"spectral_wave_density": density, "mean_wave_dir": alpha1, "principal_wave_dir": alpha2}
    values |= {"wave_spectrum_r1": r1, "wave_spectrum_r2": r2}
    dims = ("time", "frequency", "latitude", "longitude")
    variables = {name: (dims, (np.zeros((2, 38)) + each)[..., None, None]) for name, each in values.items()}
    dataset = xr.Dataset(variables, {"frequency": HERTZ})
    dataset.spectral_wave_density.attrs["units"] = units
    dataset.mean_wave_dir.attrs["units"] = "degrees_true"
    dataset.to_netcdf(folder / "buoy.nc")
    return folder / "buoy.nc"


@pytest.mark.parametrize(
    "distribution",
    [
        lambda x: np.exp(5 * np.cos(x - 4.4)),
        lambda x: np.exp(30 * np.cos(x - 0.07)),
        lambda x: np.exp(9 * np.cos(x - 1)) + 0.6 * np.exp(9 * np.cos(x - 3)),
        lambda x: 1 + 0.1 * np.cos(x),
    ],
    ids=["usual", "narrow", "crossing", "even"],
)
def test_both_of_a_buoys_moments_are_kept(tmp_path, distribution):
    angles = np.linspace(0, 2 * np.pi, 720, endpoint=False)
    first, second = (np.average(np.exp(1j * n * angles), weights=distribution(angles)) for n in (1, 2))
    alphas = {"alpha1": np.angle(first, deg=True) % 360, "alpha2": np.angle(second, deg=True) / 2 % 360}
    path = ndbc_netcdf(tmp_path, r1=abs(first), r2=abs(second), **alphas)
    assert [harmonic(path, 1), harmonic(path, 2)] == pytest.approx([first, second], abs=1e-4)
    assert_sea(path, direction=None)


@pytest.mark.parametrize(("r2", "alpha2"), [(0.54, 250), (0, 0), (1, 160), (np.nan, 250), (0.7, 999)])
def test_the_first_moment_is_kept_where_the_second_is_impossible_or_missing(tmp_path, r2, alpha2):
    assert_sea(ndbc_netcdf(tmp_path, r2=r2, alpha2=alpha2), spread=25.6)


@pytest.mark.parametrize("r", [1, 1.02, 100])
def test_a_long_crested_band_is_as_narrow_as_the_directions_allow(tmp_path, r):
    assert_sea(ndbc_netcdf(tmp_path, r1=r, r2=r, alpha1=253, alpha2=253), direction=253, spread=5.95)


def test_hundredths_in_netcdf_are_recognised(tmp_path):
    assert_sea(ndbc_netcdf(tmp_path, r1=90, r2=70), spread=25.6)


def test_a_simulated_buoy_tilts_as_its_second_moment_says(tmp_path):
    sea = seastate.load_sea(ndbc_netcdf(tmp_path), "buoy").replace(variation=0, sensor={}, amplitudes="fixed")
    log = seastate.simulate_log("buoy", sea=sea, wave_heading=180, duration=7200, rate=2, seed=0)
    roll, pitch = (log.filter(like=name).iloc[:, 0].var() for name in ("roll", "pitch"))
    assert 4 * log.heave_up_m.std() == pytest.approx(2, rel=0.02)
    assert (pitch - roll) / (pitch + roll) == pytest.approx(0.7, abs=0.03)


@pytest.mark.parametrize("missing", [np.nan, 999])
@pytest.mark.parametrize("names", [("alpha1",), ("r1",), ("alpha1", "alpha2", "r1", "r2")])
def test_a_band_with_no_direction_keeps_its_energy_and_follows_its_neighbours(tmp_path, names, missing):
    usual = {"alpha1": 250, "alpha2": 250, "r1": 0.9, "r2": 0.7}
    holed = {name: np.where(abs(HERTZ - 0.1) < 0.025, missing, usual[name]) for name in names}
    assert_sea(ndbc_netcdf(tmp_path, **holed), spread=25.6)


def test_a_spectrum_that_lost_its_peak_is_skipped_and_one_that_lost_its_tail_is_not(tmp_path):
    density = np.where([abs(HERTZ - 0.1) < 0.015, HERTZ > 0.3], np.nan, DENSITY)
    assert seas(ndbc_netcdf(tmp_path, density=density))[:, 0] == pytest.approx([2], rel=1e-3)
    with pytest.raises(InputError, match="no whole spectrum"):
        seas(ndbc_netcdf(tmp_path, density=999))


def archived(values, *, header="#YY  MM DD hh mm", year="2020", hours=(0, 1), hertz=HERTZ):
    rows = [header + "".join(f"  {each:.4f}".replace(" 0.", " .") for each in hertz)]
    for hour, row in zip(hours, np.zeros((len(hours), len(hertz))) + values, strict=True):
        rows.append(f"{year} 01 01 {hour:02}{' 40' * header.endswith('mm')}" + "".join(f" {each:6g}" for each in row))
    return "\n".join(rows) + "\n"


FOLDERS = {"w": "swden", "d": "swdir", "i": "swdir2", "j": "swr1", "k": "swr2"}
ARCHIVE = {"w": DENSITY, "d": 250, "i": 250, "j": 90, "k": 70}


def archive(folder, name="41010{letter}2020.txt", **layout):
    return [
        save(folder / name.format(letter=letter, upper=letter.upper(), kind=FOLDERS[letter]), archived(each, **layout))
        for letter, each in ARCHIVE.items()
    ]


@pytest.mark.parametrize(
    "name",
    [
        *("41010{letter}2020.txt", "41010{letter}2020.txt.gz", "41010{letter}b2005.txt", "FPSN7{upper}2020.TXT"),
        *("{kind}/41010{letter}2020.txt.gz", "{kind}/Jan/4101012020.txt.gz"),
    ],
)
def test_any_of_the_archives_five_files_names_the_spectra(tmp_path, name):
    files = archive(tmp_path, name)
    for path in files:
        assert_sea(path, spread=25.6)
        assert SpectraFile.parts(path) == files


@pytest.mark.parametrize(
    ("header", "year"), [("YY MM DD hh", "96"), ("YYYY MM DD hh", "2003"), ("YYYY MM DD hh mm", "2006")]
)
def test_the_archives_older_headers_are_read(tmp_path, header, year):
    assert_sea(archive(tmp_path, header=header, year=year)[0], spread=25.6)


def test_the_five_files_are_matched_by_time_and_frequency(tmp_path):
    files = archive(tmp_path, hours=(0, 1, 2))
    save(files[1], archived([[30], [10], [99], [20]], hours=(2, 0, 5, 1), hertz=HERTZ[2:]))
    save(files[3], archived([[50], [90]], hours=(1, 2), header="YY MM DD hh", year="20"))
    # The first hour lacks r1, and has the spread of s = 10.
    np.testing.assert_allclose(seas(files[0]), [[2, 10, 24.43], [2, 20, 57.3], [2, 30, 25.62]], atol=0.02)


def test_real_time_files_keep_their_moments_and_their_bands_with_no_direction(tmp_path):
    alpha = np.where(HERTZ < 0.095, 999, 250)
    for suffix, values in {"data_spec": DENSITY, "swdir": alpha, "swdir2": alpha, "swr1": 0.9, "swr2": 0.7}.items():
        pairs = " ".join(f"{value:.3f} ({f:.3f})" for value, f in zip(values + 0 * HERTZ, HERTZ, strict=True))
        title, first = ("Sep_Freq  < spec_1", "9.999 ") if suffix == "data_spec" else ("x_1", "")
        save(tmp_path / f"41010.{suffix}", f"#YY  MM DD hh mm {title} (freq_1) ... >\n2020 06 08 03 50 {first}{pairs}")
    assert_sea(tmp_path / "41010.swr1", spread=25.6)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda files: files[3].unlink(), "also need 41010j2020.txt"),
        (lambda files: save(files[1], archived(250, year="2019")), "41010d2020.txt: shares no time"),
        (lambda files: save(files[2], archived(250)[:-30]), "41010i2020.txt: the line that starts '2020 01 01 01"),
        (lambda files: save(files[0], archived(1) + archived(1, hertz=HERTZ + 0.005)), "frequencies change"),
    ],
)
def test_five_files_that_do_not_belong_together_are_refused(tmp_path, spoil, message):
    spoil(files := archive(tmp_path))
    with pytest.raises(InputError, match=message):
        seas(files[0])


def test_a_renamed_ndbc_file_is_not_taken_for_densities(tmp_path):
    with pytest.raises(InputError, match="NDBC's own name"):
        seas(save(tmp_path / "buoy.txt", archived(90)))


def test_a_gzip_file_that_is_cut_short_is_refused(tmp_path):
    path = save(tmp_path / "41010w2020.txt.gz", archived(DENSITY))
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="cut short"):
        seas(path)


def gridded(folder, values, units, *, name="efth", frequency=(HERTZ, {}), direction=(DEGREES + 180, {}), **others):
    """As WAVEWATCH III writes it, with the directions that waves go to."""
    dims = ("station", "frequency", "direction")[: values.ndim + 1]
    axes = {"frequency": ("frequency", *frequency), "direction": ("direction", *direction)}
    dataset = xr.Dataset({name: (dims, values[None], {"units": units} if units else {}), **others})
    dataset.assign_coords({dim: axes[dim] for dim in dims[1:]}).to_netcdf(folder / "model.nc")
    return folder / "model.nc"


IN_RAD_S = (2 * np.pi * HERTZ, {"units": "rad s-1"})


@pytest.mark.parametrize(
    ("units", "values"),
    [
        *((units, PER_RADIAN) for units in (None, "m2 s rad-1", "m**2 s radian**-1", "m^2/Hz/rad", "m2s/rad")),
        *((units, PER_DEGREE) for units in ("m2 s degree-1", "m²/(Hz·°)", "m^{2}.s.degree^{-1}", "m2 Hz⁻¹ deg⁻¹")),
        ("log10(m2 s rad-1 +1E-12)", np.log10(PER_RADIAN + 1e-12)),
        ("log10(m2/(Hz deg) + 0.01)", np.log10(PER_DEGREE + 0.01)),
        ("log10(m2/(Hz deg))", np.log10(PER_DEGREE + 1e-30)),
        ("m2 s rad-2", PER_RADIAN / (2 * np.pi)),
        ("m2/(rad/s)/deg", PER_DEGREE / (2 * np.pi)),
        ("cm2/Hz/deg", PER_DEGREE * 1e4),
        ("J/m2/Hz/degr", PER_DEGREE * 10055),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_densitys_units_are_followed(tmp_path, units, values):
    assert_sea(gridded(tmp_path, values, units))


def test_the_axes_units_and_sense_are_followed(tmp_path):
    direction = np.radians(DEGREES), {"units": "radians", "standard_name": "sea_surface_wave_from_direction"}
    path = gridded(tmp_path, PER_RADIAN / (2 * np.pi), "m2 s rad-2", frequency=IN_RAD_S, direction=direction)
    assert_sea(path)
    assert Climate(*read_spectra(path), path).peaks == pytest.approx(2 * np.pi / 10)
    assert_sea(ndbc_netcdf(tmp_path, density=DENSITY / (2 * np.pi), units="m2/(rad/s)"))


@pytest.mark.parametrize(
    ("values", "units", "axes", "message"),
    [
        (PER_RADIAN, "dB", {}, "\"efth\" has the units 'dB'"),
        (PER_RADIAN, "m2 s", {}, "not those of a directional spectrum"),
        (DENSITY, "m2/Hz/rad", {}, "has no directions"),
        (PER_RADIAN, "m2 s rad-1", {"frequency": IN_RAD_S}, "per Hz or per rad/s"),
        (DENSITY, "m2 s rad-1", {}, "per Hz or per rad/s"),
        (PER_RADIAN, None, {"frequency": (1 / HERTZ, {"units": "s"})}, "not a frequency's"),
        (PER_RADIAN, None, {"direction": (np.radians(DEGREES), {})}, 'units to "radian"'),
    ],
)
def test_unknown_or_ambiguous_units_are_refused(tmp_path, values, units, axes, message):
    with pytest.raises(InputError, match=message):
        seas(gridded(tmp_path, values, units, **axes))


def test_a_sector_of_directions_keeps_its_own_width(tmp_path):
    values = DENSITY[:, None] * np.full(9, 1 / 90)
    assert_sea(gridded(tmp_path, values, "m2/Hz/deg", direction=(np.arange(30, 111, 10), {})))


@pytest.mark.parametrize(("sense", "degrees"), [("from", DEGREES), ("to", 270 - DEGREES)])
def test_swans_packed_netcdf_is_scaled(tmp_path, sense, degrees):
    direction = np.radians(degrees), {"units": "radians", "standard_name": f"sea_surface_wave_{sense}_direction"}
    packed, scale = (PER_RADIAN * 5000).round().astype(np.int16), ("station", [1 / 5000])
    assert_sea(gridded(tmp_path, packed, "m2 s rad-1", name="density", direction=direction, scale_density=scale))


@pytest.mark.parametrize("value", [-1.0, 0.1], ids=["logarithm", "linear"])
def test_a_part_of_era5s_bands_keeps_its_frequencies_and_directions(tmp_path, value):
    axes = {"frequency": (np.arange(11, 21), {}), "direction": (np.arange(3, 9), {})}
    path = gridded(tmp_path, np.full((10, 6), value), "m**2 s radian**-1", name="d2fd", **axes)
    # Ten bands from 0.0896 to 0.2112 Hz, and a quarter circle that goes to 75°.
    variance = 0.1 * (0.2112 * (1 + 0.5 / 11) - 0.0896 * 0.95) * np.pi / 2
    assert seas(path)[0, :2] == pytest.approx([4 * np.sqrt(variance), 255], rel=1e-3)


def swan(quantities, body, directions=""):
    bands = "".join(f"{each:10.4f}\n" for each in HERTZ)
    described = "".join(
        f"{name:40}remark\n{unit:40}unit\n{none:<40}exception value\n" for name, unit, none in quantities
    )
    return (
        "SWAN   1\n$ Project: QUANT\nTIME\n 1\nLONLAT\n 2   number of locations\n0 0\n1 1\n"
        f"AFREQ\n 38\n{bands}{directions}QUANT\n {len(quantities)}\n{described}"
    ) + "".join(f"20200101.0{hour}0000    date and time\nNODATA\n{body}" for hour in (0, 1))


def swan_1d(quantities, *columns):
    rows = np.column_stack(np.broadcast_arrays(*columns))
    return swan(quantities, "LOCATION  2\n" + "".join(" ".join(f"{each:.4E}" for each in row) + "\n" for row in rows))


VARIANCE, NAUTICAL, SPREAD = ("VaDens", "m2/Hz", -99), ("NDIR", "degr", -999), ("DSPRDEGR", "degr", -9)


@pytest.mark.parametrize(
    "text",
    [
        swan_1d([VARIANCE, NAUTICAL, SPREAD], np.where(DENSITY, DENSITY, -99), 250, 25),
        swan_1d([VARIANCE, NAUTICAL, SPREAD], DENSITY, *np.where(HERTZ == 0.1, [[-999], [-9]], [[250], [25]])),
        swan_1d([("EnDens", "J/m2/Hz", -99), ("CDIR", "degr", -999), SPREAD], DENSITY * 10055, 20, 25),
    ],
    ids=["empty bands", "no direction at the peak", "energy and Cartesian"],
)
def test_one_dimensional_swan_gives_its_height_direction_and_spread(tmp_path, text):
    assert_sea(path := save(tmp_path / "point.sp1", text), spread=25)
    assert len(seas(path)) == 2
    with pytest.raises(InputError, match="cut short"):
        seas(save(path, text[:-200]))


def test_swans_power_of_the_cosine_gives_its_spread(tmp_path):
    total, first = (integrate.quad(lambda x, m: np.cos(x) ** m, 0, np.pi / 2, (power,))[0] for power in (4, 5))
    text = swan_1d([VARIANCE, NAUTICAL, ("DSPRP", "-", -9)], DENSITY, 250, 4)
    assert_sea(save(tmp_path / "point.sp1", text), spread=np.degrees(np.sqrt(2 - 2 * first / total)))


@pytest.mark.parametrize(
    ("unit", "values"), [("m2/Hz/degr", PER_DEGREE), ("m2/Hz/rad", PER_RADIAN), ("J/m2/Hz/degr", PER_DEGREE * 10055)]
)
def test_two_dimensional_swan_follows_its_unit_with_a_byte_order_mark_and_blank_lines(tmp_path, unit, values):
    pytest.importorskip("wavespectra")
    body = "FACTOR\n1E-6\n" + "".join(" ".join(f"{each * 1e6:.0f}" for each in row) + "\n" for row in values) + "\n"
    directions = "NDIR\n36\n" + "".join(f"{each}\n" for each in DEGREES)
    assert_sea(save(tmp_path / "point.sp2", "\ufeff" + swan([("VaDens", unit, -99)], body, directions)))


@pytest.mark.parametrize("missing", ["", "NaN"])
def test_a_datawell_band_with_no_direction_keeps_its_energy(tmp_path, missing):
    hertz = np.arange(3, 59) / 100
    rows = [
        f"{f},{np.interp(f, HERTZ, DENSITY) / 5},{missing if f == 0.1 else 250},{missing if f == 0.1 else 25},0,2\n"
        for f in hertz
    ]
    assert_sea(save(tmp_path / "buoy.spt", "1\n200\n9\n5.0\n" + "0\n" * 8 + "".join(rows)), spread=25)


def test_wavewatchs_bands_give_their_directions_and_spreads(tmp_path):
    moments = {
        name: (("station", "frequency"), np.full((1, 38), each)) for name, each in (("th1m", 250), ("sth1m", 25))
    }
    assert_sea(gridded(tmp_path, np.log10(DENSITY + 1e-12), "log10(m2 s+1E-12)", name="ef", **moments), spread=25)


def triaxys_1d(folder):
    pytest.importorskip("wavespectra")
    header = (
        "TRIAXYS BUOY DATA REPORT\nTYPE = NON-DIRECTIONAL SPECTRUM\nDATE = 2018-01-31 21:00(UTC)\n"
        "NUMBER OF FREQUENCIES = 38\nINITIAL FREQUENCY (Hz) = 0.030\nFREQUENCY SPACING (Hz) = 0.010\n"
        "COLUMN 1 = FREQUENCY (Hz)\nCOLUMN 2 = SPECTRAL DENSITY (M^2/Hz)\n"
    )
    return save(folder / "a.NONDIRSPEC", header + "".join(f"{f} {s:E}\n" for f, s in zip(HERTZ, DENSITY, strict=True)))


def one_direction(folder):
    efth = ("freq", "dir"), DENSITY[:, None], {"units": "m2 s degree-1"}
    xr.Dataset({"efth": efth}, {"freq": HERTZ, "dir": [0.0]}).to_netcdf(folder / "buoy.nc")
    return folder / "buoy.nc"


WITHOUT_DIRECTIONS = {
    "ndbc netcdf": lambda folder: ndbc_netcdf(folder, alpha1=np.nan, alpha2=np.nan, r1=np.nan, r2=np.nan),
    "ndbc text": lambda folder: save(folder / "41010w2020.txt", archived(DENSITY)),
    "swan": lambda folder: save(folder / "point.sp1", swan_1d([VARIANCE], DENSITY)),
    "netcdf": lambda folder: gridded(folder, DENSITY, "m2 s"),
    "netcdf in rad/s": lambda folder: gridded(folder, DENSITY / (2 * np.pi), "m2 s rad-1", frequency=IN_RAD_S),
    "triaxys": triaxys_1d,
    "wavespectra": one_direction,
}


@pytest.mark.parametrize("kind", WITHOUT_DIRECTIONS)
def test_a_file_with_no_directions_keeps_its_height_and_has_the_spread_of_s_10(tmp_path, kind):
    assert_sea(WITHOUT_DIRECTIONS[kind](tmp_path), direction=None, spread=np.degrees(np.sqrt(2 / 11)))


@pytest.mark.parametrize("lost", range(2, 7))
def test_a_last_density_that_lost_its_exponent_is_refused(tmp_path, lost):
    path = triaxys_1d(tmp_path)
    with pytest.raises(InputError, match="in its last number"):
        seas(save(path, path.read_text()[:-lost]))
