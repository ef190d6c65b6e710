import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest
import xarray as xr

import seastate_core as seastate
import seastate_kernels
from seastate_core import InputError
from seastate_core.datasets.dataset import Dataset
from seastate_core.storage.outputs import claimed, resumable, staged

forks = pytest.mark.skipif(sys.platform != "linux", reason="forks a process with threads")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
SEA = seastate.load_sea("open", "usv").replace(duration=300)


def draft_of(output, *, job="job", seed=None, overwrite=False):
    return resumable(output, workdir=None, name="A", suffix=".x", job=job, seed=seed, overwrite=overwrite, marker="m")


def finish(draft, text="new"):
    draft.output.mkdir(exist_ok=True)
    (draft.output / "m").write_text(text)


@pytest.mark.parametrize("named", [True, False])
def test_a_broken_job_gets_its_draft_and_its_seed_back(tmp_path, named):
    output = tmp_path / "runs" / "a.x" if named else None
    with suppress(KeyboardInterrupt), draft_of(output) as first:
        (first.folder / "checkpoint").touch()
        raise KeyboardInterrupt
    with pytest.raises(InputError, match="refused"), draft_of(output, job="another") as other:
        raise InputError("refused")
    with draft_of(output) as second:
        assert (second.folder / "checkpoint").exists()
        finish(second)
    assert (first.resumed, other.resumed, second.resumed) == (False, False, True)
    assert first.seed == second.seed != other.seed
    assert list((tmp_path / "runs").iterdir()) == [second.path]


def test_equal_jobs_at_once_get_a_draft_each_unless_they_name_the_same_output(tmp_path):
    with draft_of(None) as first, draft_of(None) as second, draft_of(tmp_path / "a.x") as third:
        with pytest.raises(InputError, match="another command is writing"), draft_of(tmp_path / "a.x"):
            pass
        for draft in (first, second, third):
            finish(draft, str(draft.seed))
    assert len({(draft.path / "m").read_text() for draft in (first, second, third)}) == 3


def replace_once(path):
    with staged(path, overwrite=True, marker="m") as output:
        output.mkdir()
        (output / "m").write_text("new")


def replace_resumably(path):
    with draft_of(path, overwrite=True) as draft:
        finish(draft)


def killed_at(step, action, *arguments):
    """Whether a process that dies before its `step`th change to a folder did so."""
    if not (child := os.fork()):
        steps = count()
        for name in ("rename", "replace", "mkdir", "rmdir", "unlink", "fsync"):
            real = getattr(os, name)
            setattr(os, name, lambda *a, real=real, **k: os._exit(9) if next(steps) == step else real(*a, **k))
        try:
            action(*arguments)
        finally:
            os._exit(0)
    return bool(os.waitpid(child, 0)[1])


@forks
@pytest.mark.parametrize("replace", [replace_once, replace_resumably])
def test_a_kill_at_any_step_of_a_replacement_leaves_a_whole_folder_in_sight(tmp_path, replace):
    seen = set()
    for step in count():
        path = tmp_path / str(step) / "a.x"
        path.mkdir(parents=True)
        (path / "m").write_text("old")
        if not killed_at(step, replace, path):
            break
        seen.add(tuple(sorted((file.parent.name, file.read_text()) for file in path.parent.glob("[!.]*/m"))))
        with claimed(path):
            assert (path / "m").read_text() in ("old", "new")
        replace(path)
        assert list(path.parent.iterdir()) == [path]
        assert (path / "m").read_text() == "new"
    assert (("a.x.before-overwrite", "old"),) in seen
    assert () not in seen


def files_of(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def simulate(**options):
    return seastate.simulate("usv", 20, sea=SEA, **options)


@forks
def test_after_kills_all_through_simulate_and_features_the_same_calls_give_the_same_files(tmp_path):
    runs, seeds = tmp_path / "runs", set()
    simulate(output=tmp_path / "warm.zarr", series=False)
    # Each run gets further than the one before, until one is not killed before its dataset appears.
    for step in count(0, 13):
        killed_at(step, simulate)
        seeds |= {int(path.read_text()) for path in runs.glob(".partial-*/*/seed")}
        if finished := list(runs.glob("[!.]*")):
            break
    (path,), (seed,) = finished, seeds
    before = xr.open_zarr(path).load()
    for step in count(0, 7):
        if not killed_at(step, seastate.add_features):
            break
        xr.testing.assert_identical(xr.open_zarr(path)[list(before)].assign_attrs(before.attrs), before)
        assert not xr.open_zarr(path).get("psd", before.hs).isnull().any()
    assert step > 20
    assert files_of(path) == files_of(seastate.add_features(simulate(seed=seed, output=tmp_path / "whole.zarr")))


class Interrupt(seastate.Observer):
    def progress(self, task, done, total):
        if done:
            raise KeyboardInterrupt


@pytest.mark.parametrize("url", [False, True])
def test_after_ctrl_c_and_a_chunk_cut_short_by_a_full_disk_only_the_rest_is_made(tmp_path, url):
    class Notes(seastate.Observer, list):
        note = list.append

    path, notes = tmp_path / "out" / "a.zarr", Notes()
    options = {"output": f"local://{path}"} if url else {"output": simulate(seed=1, output=path), "overwrite": True}
    with pytest.raises(KeyboardInterrupt):
        simulate(**options, observer=Interrupt())
    if url:
        with pytest.raises(InputError, match="not a whole"):
            Dataset(options["output"])
        with pytest.raises(InputError, match="another command's unfinished"):
            simulate(seed=2, **options)
    else:
        assert Dataset(path).source.seed == 1
    draft = path if url else next(path.parent.glob(".partial-a.zarr/*/new.zarr"))
    (draft / "roll" / "c.1.0").write_bytes(bytes(1000))
    made = (draft / "roll" / "c.0.0").stat().st_mtime_ns
    seed = Dataset(simulate(**options, observer=notes)).source.seed
    assert any(note.startswith("Resuming") for note in notes)
    assert (path / "roll" / "c.0.0").stat().st_mtime_ns == made
    assert list(path.parent.iterdir()) == [path]
    assert files_of(path) == files_of(simulate(seed=seed))


def test_the_same_commands_twice_at_once_do_not_harm_each_other(tmp_path):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: simulate(seed=1), range(2))
        list(pool.map(lambda kind: seastate.add_features(first, kinds=kind), ["peaks", "cross"]))
    for kind in Dataset(first).stored:
        seastate.add_features(second, kinds=kind)
    xr.testing.assert_identical(xr.open_zarr(first), xr.open_zarr(second))
    assert len(Dataset(first).stored) == 2
    assert set((tmp_path / "runs").iterdir()) == {first, second}


def test_a_job_too_large_for_the_disk_leaves_nothing(tmp_path, monkeypatch):
    simulate()
    before = files_of(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=50_000))
    for job in (simulate, seastate.add_features, seastate.train):
        with pytest.raises(InputError, match="MB is free"):
            job()
    assert files_of(tmp_path) == before


def test_a_dataset_at_a_url_gets_features_is_read_and_is_never_overwritten(tmp_path):
    url = f"memory://{tmp_path.name}/a.zarr"
    assert seastate.add_features(simulate(seed=1, output=url)) == url
    xr.testing.assert_identical(xr.open_zarr(url), xr.open_zarr(seastate.add_features(simulate(seed=1))))
    assert (Dataset(url).read("psd") == xr.open_zarr(url).psd).all()
    with pytest.raises(InputError, match="never overwritten"):
        simulate(output=url, overwrite=True)
    with pytest.raises(InputError, match="password"):
        simulate(output="memory://me:secret@here/a.zarr")


@pytest.mark.skipif(sys.platform != "linux", reason="sets the cache folder as on Linux")
@pytest.mark.parametrize("home_is_writable", [True, False])
def test_a_read_only_install_compiles_and_says_so(tmp_path, home_is_writable):
    package = tmp_path / "seastate_kernels"
    shutil.copytree(Path(seastate_kernels.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    # A file in its place keeps even root from making a folder.
    (package / "__pycache__").touch()
    cache = tmp_path / "cache" if home_is_writable else package / "__pycache__"
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    script = "import numpy, seastate_kernels.counter as c; c.fill_words(1, 0, 0, numpy.empty((1, 4), 'u4'))"
    options = {"cwd": tmp_path, "env": environment | {"XDG_CACHE_HOME": str(cache)}, "stderr": subprocess.STDOUT}
    printed = [subprocess.check_output([sys.executable, "-c", script], **options) for _ in range(1 + home_is_writable)]
    assert [b"Compiling" in each for each in printed] == [True, False][: len(printed)]
