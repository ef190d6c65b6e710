"""A kill, Ctrl-C or a full disk at a change to the file system, and then the same call again."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from threading import RLock, current_thread, main_thread
from types import SimpleNamespace

import pytest
import torch

import seastate_core as seastate
from seastate_core import InputError
from seastate_core.datasets.dataset import Dataset
from seastate_core.learning import registry
from seastate_core.learning.models.model import load_model
from seastate_core.learning.training import feeds, loop, scratch
from seastate_core.learning.training.choice import Choice
from seastate_core.learning.training.jobs import Job
from seastate_core.studies import study

posix = pytest.mark.skipif(sys.platform == "win32", reason="uses signals and limits")
SEA = seastate.load_sea("open", "usv").replace(duration=300)
# Every so many changes are tried. SEASTATE_TEST_STRIDE=1 tries them all, in some minutes.
STRIDE = int(os.environ.get("SEASTATE_TEST_STRIDE", 23))


@pytest.fixture(scope="module")
def tiny(folder):
    return seastate.simulate("usv", 24, sea=SEA, seed=0, series=False, output=folder / "tiny.zarr")


@pytest.fixture(autouse=True)
def _small_and_often(monkeypatch):
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(feeds, "HELD_OUT", {False: 24})


@contextmanager
def at_each_change(action):
    """Call `action` with a number before each change to a folder, and when a file is half written."""
    steps, inside, lock = count(), [], RLock()

    def before(real):
        def changed(*arguments, **options):
            with lock:
                if not inside:
                    inside.append(True)
                    try:
                        action(next(steps))
                    finally:
                        inside.clear()
                return real(*arguments, **options)

        return changed

    def in_halves(real):
        def write(path, data, **options):
            real(path, data[: len(data) // 2], **options)
            return before(real)(path, data, **options)

        return write

    with pytest.MonkeyPatch.context() as patch:
        for name in ("rename", "replace", "mkdir", "rmdir", "unlink", "fsync"):
            patch.setattr(os, name, before(getattr(os, name)))
        for name in ("write_bytes", "write_text"):
            patch.setattr(Path, name, in_halves(getattr(Path, name)))
        yield


def broken_runs(job, runs, first, stride=STRIDE):
    """Leave `runs` as each kind of break at each step would. A copy made at a step is what a kill there leaves."""
    start, copies = shutil.copytree(runs, runs.with_name("start")), {}

    def restore(copy):
        shutil.rmtree(runs)
        shutil.copytree(copy, runs)

    def copy(step):
        if step % stride == first % stride:
            copies[step] = shutil.copytree(runs, runs.with_name(str(step)))

    def fail(error, wanted, step):
        # Ctrl-C reaches only the main thread.
        if step == wanted and (isinstance(error, OSError) or current_thread() is main_thread()):
            raise error

    with at_each_change(copy):
        job()
    assert copies
    for step, killed in copies.items():
        restore(killed)
        yield
        restore(start)
        error = KeyboardInterrupt() if step % 2 else OSError(errno.ENOSPC, "No space left on device")
        try:
            with at_each_change(partial(fail, error, step)):
                job()
        except (KeyboardInterrupt, OSError) as raised:
            assert raised is error  # noqa: PT017
        yield


def weights(model):
    return [(each.path / "weights.safetensors").read_bytes() for each in load_model(model).folds()]


CASES = {
    "stacked folds": {"arch": "mlp", "targets": "hs,t1", "folds": 2, "epochs": 2},
    "folds in turn, replacing a model": {"folds": 2, "epochs": 2, "seed": 1, "output": "a.model", "overwrite": True},
    "planned by the clock": {
        "arch": "mlp",
        "targets": "hs",
        "settings": {"patience": 1, "learning_rate": 1},
        "seed": 1,
    },
    "fresh": {"fresh": True, "vessel": "usv", "sea": SEA, "epochs": 2, "output": "a.model", "overwrite": True},
}


@pytest.mark.parametrize("case", CASES)
def test_a_training_broken_at_any_step_harms_nothing_and_resumes_to_the_same_weights(tiny, tmp_path, case):
    runs, options = tmp_path / "runs", dict(CASES[case])
    dataset = None if options.get("fresh") else tiny
    old = weights(seastate.train(tiny, arch="mlp", epochs=1, output=runs / "a.model"))
    if "output" in options:
        options["output"] = runs / options["output"]
    if not dataset:
        feeds.held_out("usv", SEA, None, seastate.Observer(), series=False)
    job, whole = partial(seastate.train, dataset, **options), {}

    def unbroken(model):
        if (seed := load_model(model).card.history.seed) not in whole:
            whole[seed] = weights(job(seed=seed, output=tmp_path / "whole.model", overwrite=True))
        return whole[seed]

    for _ in broken_runs(job, runs, 5 * list(CASES).index(case) + 7):
        visible = [path.parent for path in runs.glob("[!.]*/model.json")]
        assert any(path.name.startswith("a.model") for path in visible)
        assert all(weights(path) == old or weights(path) == unbroken(path) for path in visible)
        begun = [int(path.read_text()) for path in runs.glob(".partial-*/*/seed") if any(path.parent.glob("check*"))]
        finished = any(runs.glob(".partial-*/*/finished"))
        model = job()
        assert weights(model) == unbroken(model)
        assert finished or begun in ([], [load_model(model).card.history.seed])
        assert not list(runs.glob(".*"))


def small_study(bench):
    data = bench.dataset("usv", seastate.load_vessel("usv"), SEA.replace(rate=2), 20, series=False)
    jobs = [Job(data, Choice.checked("mlp", targets=name, epochs=1), name) for name in ("hs", "t1")]
    folder = bench.train({"both": jobs})["both"]
    return SimpleNamespace(figures=lambda: [seastate.evaluate(folder / job.name).metrics for job in jobs])


def test_a_study_broken_at_any_step_resumes_to_the_same_figures(tmp_path, monkeypatch):
    monkeypatch.setitem(study._STUDIES, "usv", (small_study, lambda _: {"summary": []}))
    monkeypatch.setattr(study, "write_page", lambda *_, **__: None)
    job, runs = partial(seastate.study, "usv", quick=True, seed=1), tmp_path / "runs"
    whole = job(output=tmp_path / "whole").figures
    runs.mkdir()
    for _ in broken_runs(job, runs, 11, STRIDE**2 // 6 + 1):
        assert all(json.loads(path.read_text()) == whole for path in runs.glob("*/results.json"))
        assert job().figures == whole


class Interrupt(seastate.Observer):
    def progress(self, task, done, total):
        if task == "Training" and done > 0.3:
            raise KeyboardInterrupt


def test_a_training_that_resumes_on_a_busy_machine_keeps_its_schedule(tiny, monkeypatch):
    job = partial(seastate.train, tiny, arch="mlp", targets="hs", epochs=6, max_minutes=10, seed=0)
    whole = weights(job())
    with pytest.raises(KeyboardInterrupt):
        job(observer=Interrupt())
    ticks = count(step=20)
    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=lambda: min(next(ticks), 400)))
    monkeypatch.setattr(loop.Loop, "seconds_a_step", lambda _: 1000)
    assert weights(job()) == whole


class WithDropout(torch.nn.Module):
    def __init__(self, shape, width=16):
        super().__init__()
        self.first, self.last = torch.nn.Linear(shape.inputs[0], width), torch.nn.Linear(width, shape.outputs)
        self.unused = torch.nn.Linear(1, 1)

    def forward(self, spectra, context):
        return self.last(torch.nn.functional.dropout(self.first(spectra), 0.5, self.training))


@pytest.mark.parametrize("width", [16, 20], ids=["unchanged", "rewritten"])
def test_a_network_of_ones_own_gives_after_a_break_what_it_gives_without(tiny, monkeypatch, width):
    monkeypatch.setitem(registry.ARCHITECTURES, "own", None)
    job = partial(seastate.train, tiny, arch="own", epochs=6, seed=0)
    registry.register_network("own", WithDropout, like="spectral")
    with pytest.raises(KeyboardInterrupt):
        job(observer=Interrupt())
    registry.register_network("own", partial(WithDropout, width=width), like="spectral")
    resumed = job()
    assert weights(resumed) == weights(job())
    del registry.ARCHITECTURES["own"]
    with pytest.raises(InputError, match="Register it in Python"):
        load_model(resumed)


def test_two_fresh_trainings_at_once_share_their_held_out_records():
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: feeds.held_out("usv", SEA, None, seastate.Observer(), series=False), "ab")
    assert first == second
    assert Dataset(first[1]).size == 24


def test_a_dataset_that_is_replaced_under_a_training_is_noticed(tmp_path):
    simulate = partial(seastate.simulate, "usv", 24, sea=SEA, output=tmp_path / "a.zarr", overwrite=True)

    class Replace(seastate.Observer):
        def note(self, text):
            simulate(seed=2)

    with pytest.raises(InputError, match="was replaced"):
        seastate.train(simulate(seed=1), epochs=1, observer=Replace())


def test_a_training_or_a_study_too_large_for_the_disk_is_refused_before_it_starts(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=3e9))
    with pytest.raises(InputError, match=r"needs 3\.2 GB, and 3\.0 GB is free"):
        seastate.study("yukun")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    monkeypatch.setattr(scratch, "MOST_IN_MEMORY", 0)
    with pytest.raises(InputError, match="keeps its inputs there"):
        seastate.train(tiny)
    assert [path.name for path in (tmp_path / "runs").rglob("*")] == ["study-yukun", "plan.json"]


@posix
@pytest.mark.parametrize("mapped", [False, True])
def test_a_disk_that_fills_during_training_is_named(tiny, tmp_path, monkeypatch, mapped):
    import resource

    monkeypatch.setattr(scratch, "MOST_IN_MEMORY", 0 if mapped else 1 << 30)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(OSError, match="File too large") as raised:
            seastate.train(tiny, epochs=1, output=tmp_path / "a.model")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert raised.value.filename == str(tmp_path / "a.model")
    assert not list(tmp_path.iterdir())


@posix
def test_ctrl_c_ends_the_command_without_a_traceback(tiny):
    command = [sys.executable, "-m", "seastate_cli", "train", tiny, "--epochs", "9999", "--set", "patience=9999"]
    ordinary = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=ordinary) as process:
        assert "Training for" in process.stderr.readline()
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "not a study's plan"), ("{}", "missing"), (json.dumps({"format_version": 3}), "Upgrade seastate")],
)
def test_a_damaged_or_newer_plan_is_refused(tmp_path, text, cause):
    (tmp_path / "plan.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        seastate.study("usv", output=tmp_path)
