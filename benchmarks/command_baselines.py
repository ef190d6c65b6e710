"""What a user would write in place of each command, with the usual libraries. Each imports only what it needs.

None of them checks its input, gives intervals, or survives a break.
"""

import multiprocessing
from functools import partial

import numpy as np

MOTIONS = ("heave", "roll", "pitch")


def _features(samples, rate):
    from baseline_parts import Features
    from usv_baseline import SEGMENTS, TOP

    return Features(samples, rate, SEGMENTS, TOP)


def _on_every_core(work, pieces):
    if len(pieces) == 1:
        return np.save("out.npy", work(pieces[0]))
    # Zarr's own threads do not survive a fork.
    with multiprocessing.get_context("spawn").Pool() as pool:
        return np.save("out.npy", np.concatenate(pool.map(work, pieces)))


def _simulate(work, samples, records):
    from usv_baseline import RATE, batches

    return np.concatenate([work(batch) for batch in batches(-(-records // 8), samples, RATE, min(records, 8))])


def dataset(n, samples, *, series):
    """FINUFFT, NumPy and SciPy, in a process a core."""
    from usv_baseline import RATE

    work = np.copy if series else _features(samples, RATE)
    _on_every_core(partial(_simulate, work, samples), [min(n - first, 600) for first in range(0, n, 600)])


def log(seconds, rate):
    """FINUFFT on 500 sinusoids, and pandas."""
    import pandas as pd

    from usv_baseline import batches

    series = next(batches(1, round(seconds * rate), rate, records=1))[0].astype(float)
    frame = pd.DataFrame({"time": np.arange(series.shape[1]) / rate, **dict(zip(MOTIONS, series, strict=True))})
    frame.assign(heading=0.0, speed=1.3).round(6).to_csv("out.csv", index=False)


def _chunk_features(work, path, rows):
    import zarr

    series = np.stack([zarr.open_array(f"{path}/{motion}", mode="r")[rows] for motion in MOTIONS], axis=1)
    return np.concatenate([work(series[row : row + 8]) for row in range(0, len(series), 8)])


def features(path):
    """Zarr and SciPy, in a process a core."""
    import zarr

    from usv_baseline import RATE

    heave = zarr.open_array(f"{path}/heave", mode="r")
    (records, samples), chunk = heave.shape, 4 * heave.chunks[0]
    pieces = [slice(first, first + chunk) for first in range(0, records, chunk)]
    _on_every_core(partial(_chunk_features, _features(samples, RATE), path), pieces)


def _tensors(path):
    import torch
    import xarray as xr

    data = xr.open_zarr(path, chunks=None)
    inputs = np.hstack([np.log(data.psd + 1e-12), data.cospectrum, data.quadspectrum]).reshape(data.hs.size, -1)
    targets = data[["hs", "tp", "t1", "tz", "wave_heading", "spread"]].to_dataframe().to_numpy()
    return [torch.tensor((each - each.mean(axis=0)) / (each.std(axis=0) + 1e-9)) for each in (inputs, targets)]


def train(path, epochs):
    """A PyTorch loop on a network of `spectral`'s size, with its batch and split."""
    import torch

    from training_baseline import Residual, epoch

    (inputs, targets), network = _tensors(path), Residual()
    optimiser, tenth = torch.optim.AdamW(network.parameters()), len(inputs) // 10
    for _ in range(epochs):
        epoch(network, optimiser, [each[2 * tenth :] for each in (inputs, inputs[:, :0], targets)], 256)
        with torch.no_grad():
            torch.nn.functional.mse_loss(network(inputs[:tenth], None), targets[:tenth])
    torch.save(network.state_dict(), "out.pt")


def evaluate(path, models=1):
    """Xarray and PyTorch, on a tenth of the records."""
    import torch

    from training_baseline import Residual

    inputs, targets = (each[::10] for each in _tensors(path))
    with torch.no_grad():
        return [(Residual()(inputs, None) - targets).square().mean(dim=0).sqrt() for _ in range(models)]


def export():
    """`torch.onnx.export` of the bare network."""
    import torch

    from training_baseline import Residual

    shapes = ({0: torch.export.Dim("record")}, None)
    torch.onnx.export(Residual().eval(), (torch.zeros(2, 576), None), "out.onnx", dynamic_shapes=shapes)


def _rows(path):
    import pandas as pd

    return pd.read_csv(path, comment="#")


def _table(path):
    """The frequencies, the headings, and the responses (motion, heading, frequency) of a plain CSV."""
    frame = _rows(path)
    omega, headings = frame.omega_rad_s.unique(), frame.heading_deg.unique()
    values = frame.filter(like="_amp").to_numpy() * np.exp(1j * np.radians(frame.filter(like="_phase").to_numpy()))
    return omega, headings, values.T.reshape(3, len(headings), -1)


def specres(series, rate, responses, span=360):
    """NetSSE's estimate from one window, in 500 iterations. `responses` gives (frequency, 3 × heading)."""
    from netsse.analys import sawb
    from scipy.signal import csd

    first, second = [0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]
    hertz, spectra = csd(series[second], series[first], rate, nperseg=min(round(256 * rate), series.shape[1]))
    felt = (hertz > 0.03) & (hertz < 0.32)
    omega, cross = 2 * np.pi * hertz[felt], spectra.T[felt] / (2 * np.pi)
    headings = np.arange(0.0, span, 10)
    return sawb.specres(cross, responses(omega, headings), omega, headings, {"maxiter": 500})


def estimate(path, every=1200):
    """Pandas, SciPy and NetSSE, for a small hull at rest, on the last 20 minutes at `every` so many seconds."""
    frame = _rows(path)
    rate, series = 1 / frame.time_s[1], frame.iloc[:, 1:4].to_numpy().T * [[1], [np.pi / 180], [-np.pi / 180]]

    def follows(omega, headings):
        slope, angles = 1j * omega[:, None] ** 2 / 9.81, np.radians(headings)
        return np.hstack([np.ones((len(omega), 36)), -slope * np.sin(angles), slope * np.cos(angles)])

    for end in range(min(round(every * rate), len(frame)), len(frame) + 1, round(every * rate)):
        specres(series[:, max(end - round(1200 * rate), 0) : end], rate, follows)


def _raos(path):
    import waveresponse

    omega, headings, values = _table(path)
    return [waveresponse.RAO(omega, headings, each.T, degrees=True) for each in values]


def response(path, omega, headings):
    """Pandas and waveresponse."""
    return [rao.interpolate(omega, headings, degrees=True, complex_convert="rectangular") for rao in _raos(path)]


def forecast(path, speeds, headings=24):
    """Waveresponse, for three motions. It has no forward speed, so each speed repeats the work."""
    import waveresponse

    hertz, directions = 0.028 * 1.06 ** np.arange(76), np.arange(5.0, 360, 10)
    sea = waveresponse.WaveSpectrum(hertz, directions, np.ones((76, 36)), freq_hz=True, degrees=True)
    return [
        waveresponse.calculate_response(rao, sea, heading, heading_degrees=True).std()
        for rao in _raos(path) * speeds
        for heading in range(0, 15 * headings, 15)
    ]


def write_table(path):
    """Pandas."""
    _rows(path).to_csv("out.csv", float_format="%.6g")


def solve(path):
    """Capytaine's `fill_dataset`, on the same mesh and lid, at as many frequencies and headings."""
    import capytaine
    import xarray as xr

    from seastate_core import load_vessel
    from seastate_core.vessels.bem.hull import make_hull
    from seastate_core.vessels.hulls.stand_in import StandIn

    hull = make_hull(capytaine, StandIn.of(load_vessel(path)).panels(), mirrored=[0, 1])
    body = capytaine.FloatingBody(hull.wetted, capytaine.rigid_body_dofs(rotation_center=(0, 0, 0)), lid_mesh=hull.lid)
    grid = {"omega": np.linspace(0.3, 5, 80), "wave_direction": np.radians(np.arange(0, 181, 10))}
    problems = xr.Dataset(coords=grid | {"radiating_dof": list(body.dofs)})
    return capytaine.BEMSolver().fill_dataset(problems, body, hydrostatics=False, progress_bar=False)
