import math
import os
from functools import partial
from itertools import count, islice
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import seastate_core as seastate
from seastate_core import InputError
from seastate_core.compute.cluster import connect
from seastate_core.errors import require_one_of
from seastate_core.learning.training.choice import Choice
from seastate_core.learning.training.jobs import Job
from seastate_core.studies.bench import Bench, Plan

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")
LOOPBACK = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}


def listening(processes):
    sockets = [each for process in processes for each in process.net_connections("inet")]
    return {each.laddr for each in sockets if each.status == psutil.CONN_LISTEN}


def test_local_workers_listen_on_loopback_only_and_map_an_endless_job_in_order(monkeypatch):
    monkeypatch.setattr("seastate_core.compute.cluster.threads", lambda: 1)
    monkeypatch.setattr("seastate_core.compute.cluster.IN_FLIGHT", 5)
    this, items = psutil.Process(), count()
    before = listening([this, *this.children(recursive=True)])
    with connect("local") as cluster:
        assert list(islice(cluster.map(partial(math.pow, 2), items), 8)) == [2**power for power in range(8)]
        assert next(items) == 8 + 4
        with pytest.raises(InputError, match='"b" is not a letter'):
            list(cluster.map(partial(require_one_of, "a letter", known="a"), "ab"))
        assert {address.ip for address in listening([this, *this.children(recursive=True)]) - before} == {"127.0.0.1"}


def files_of(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def from_files_that_are_then_gone(folder):
    """A vessel with a RAO file and a sea with a file of spectra, as a worker on another machine meets them."""
    table, spectra = folder / "ship.csv", folder / "spectra.nc"
    table.write_bytes(seastate.load_vessel("yukun").response.file.path.read_bytes())
    axes = {"time": np.arange(3).astype("M8[ns]"), "freq": np.linspace(0.05, 0.2, 9), "dir": np.arange(0.0, 360, 30)}
    xr.DataArray(np.random.default_rng(0).random((3, 9, 12)) / 50, axes, name="efth").to_netcdf(spectra)
    vessel = seastate.load_vessel(table)
    sea = seastate.load_sea(spectra, vessel).replace(duration=300)
    seastate.simulate(vessel, 1, sea=sea)
    table.unlink()
    spectra.unlink()
    return vessel, sea


def test_two_workers_write_the_local_dataset_though_one_is_killed_midway(tmp_path, monkeypatch):
    pytest.importorskip("wavespectra")
    monkeypatch.setattr("seastate_core.compute.cluster.IN_FLIGHT", 6)
    monkeypatch.setattr("seastate_core.simulation.dataset._SERIES_CHUNK", 1)
    monkeypatch.chdir(tmp_path)
    vessel, sea = from_files_that_are_then_gone(tmp_path)
    simulate = partial(seastate.simulate, vessel, 123, sea=sea, seed=1)

    class Kill(seastate.Observer):
        def progress(self, task, done, total):
            if done > 24 and victims:
                psutil.Process(victims.pop()).kill()

    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None, **LOOPBACK) as workers,
        distributed.Client(workers, set_as_default=False) as client,
    ):
        address, victims = workers.scheduler_address, list(client.run(os.getpid).values())[:1]
        simulate(scheduler=address, output="path.zarr", observer=Kill())
        assert not victims
        seastate.add_features("path.zarr", scheduler=address)
        simulate(series=False, scheduler=address, output=f"local://{tmp_path}/url.zarr")
        # Each process has a memory of its own, as each machine may have a disk.
        with pytest.raises(InputError, match="Workers need a disk that they share"):
            seastate.simulate(vessel, 8, sea=sea, scheduler=address, output="memory://apart.zarr")
    assert files_of("path.zarr") == files_of(seastate.add_features(simulate()))
    assert files_of("url.zarr") == files_of(simulate(series=False))


def test_a_cluster_gives_the_estimates_and_the_models_of_one_process(paper_model, usv_series, tmp_path):
    logs = [seastate.simulate_log("usv", hs=hs, t1=7, speed=1, seed=0) for hs in (1, 2)]
    groups = {"tiny": [Job(usv_series, Choice.checked("mlp", epochs=1))]}
    plan = Plan(name="usv", quick=True, whole_records=False, search=0, seed=0)
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, dashboard_address=None, **LOOPBACK) as workers:
        for estimator in ({"vessel": "usv"}, {"model": paper_model}):
            shared = seastate.estimate(logs, scheduler=workers.scheduler_address, **estimator)
            xr.testing.assert_allclose(shared, seastate.estimate(logs, **estimator), rtol=1e-3, atol=1e-6)
        folder = Bench(plan, tmp_path, "cpu", workers.scheduler_address, seastate.Observer()).train(groups)["tiny"]
    alone = seastate.train(usv_series, arch="mlp", epochs=1, seed=0)
    assert seastate.evaluate(folder).metrics["hs"] == pytest.approx(seastate.evaluate(alone).metrics["hs"], rel=1e-3)
