"""Check the GPU against the CPU, and time it beside plain PyTorch on the same card.

    python benchmarks/gpu.py

It runs from a checkout without installing, and needs torch, numba, numba-cuda, rocket-fft, scipy, pandas and
pydantic. Its training part also needs zarr, safetensors and filelock.
With `--tiny` it needs no GPU: Numba's simulator stands in, and the times mean nothing.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
import traceback
import warnings
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path[1:1] = [str(ROOT), str(ROOT / "kernels")]

MOST_SECONDS, MOST_OF_BASELINE, MOST_MINUTES = 0.25, 0.5, 10
TIMED_EPOCHS = 15


def timed(work, repeats):
    """The median seconds of `work`, once warm, with all that it queued on the GPU."""
    import torch

    seconds = []
    for _ in range(1 + repeats):
        started = time.perf_counter()
        work()
        if torch.cuda.is_available():
            torch.cuda.synchronize()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds[1:] or seconds)


def check(tiny):
    """Whether each case gives the CPU's series and features, and the same again in a second run."""
    import numpy as np

    from gpu_cases import cases
    from seastate_core.compute.backend import CPU
    from seastate_core.compute.devices import differences, disagreement, gpu

    on, passed = gpu(), True
    print(f"\n{'Worst RMS difference from the CPU':36}{'series':>10}{'features':>10}")
    for name, generators in cases(tiny=tiny).items():
        # More records than the grid has rows, and not from a group's start. The simulator can afford one long one.
        count = 1100 if not tiny else 3 if generators[0].source.sea.samples < 1000 else 1
        records, worst, faults = range(5, 5 + count), [], []
        for generator in generators:
            found, expected = on.fetch(generator(records, on)), generator(records, CPU)
            worst.append(np.max(list(differences(found, expected).values())))
            faults.append(disagreement(found, expected))
            if "peak_omega" in expected:
                same = np.isclose(found["peak_omega"], expected["peak_omega"]) | (expected["peak_density"] == 0)
                faults.append(None if same[..., :3].mean() > 0.95 else "put peaks at other frequencies")
            again = found if tiny else on.fetch(generator(records, on))
            faults.append(None if all(np.array_equal(found[key], again[key]) for key in found) else "did not repeat")
        faults = [fault for fault in faults if fault]
        print(f"{name:36}{worst[0]:10.1e}{worst[1]:10.1e}  {'FAILED: ' + '; '.join(faults) if faults else 'ok'}")
        passed &= not faults
    return passed


def speed(tiny):
    """Times of `generate`, whose records stay on the GPU with their labels. A missed target is only shown."""
    import seastate_core as seastate
    from gpu_baseline import Baseline
    from gpu_cases import cases
    from seastate_core.compute.devices import gpu
    from seastate_core.features.kinds import KINDS, FeatureSet
    from seastate_core.simulation.generate import generate
    from seastate_core.simulation.sources import make_source

    def make(source, count, *, series=False):
        features = None if series else FeatureSet(list(KINDS), source.sea).kinds
        return generate(source, range(count), features, device="cuda")

    def show(job, seconds, count):
        print(f"{job:56}{seconds:9.3f} s{1e6 * seconds / count:9.1f} µs a record")

    def source_of(vessel, sea):
        return make_source(seastate.load_vessel(vessel), seastate.load_sea(sea, vessel), 1, ())

    usv = cases(tiny=True)["usv-paper"][0].source if tiny else source_of("usv", None)
    count, repeats = (1, 0) if tiny else (48_000, 5)
    print()
    show(f"{count:,} USV records with features", ours := timed(lambda: make(usv, count), repeats), count)
    show("The same, copied to the host", timed(lambda: gpu().fetch(make(usv, count)), repeats), count)
    baseline = Baseline(usv, gpu().device)
    theirs = min(timed(lambda batch=batch: baseline(count, batch), repeats) for batch in (1024, 4096, 8192))
    show("The same in plain PyTorch, at its best batch", theirs, count)
    print(f"Under {MOST_SECONDS} s: {ours < MOST_SECONDS}. Share of PyTorch's time: {ours / theirs:.2f}", end=", ")
    print(f"at most {MOST_OF_BASELINE}: {ours <= MOST_OF_BASELINE * theirs}.")

    others = [("usv", None, 48_000, True), ("yukun", None, 6000, False), ("yukun", None, 6000, True)]
    others += [("usv", "open", 48_000, False), ("yukun", "open", 48_000, False), ("usv", "open", 256, False)]
    jobs = [(usv, 1, True)] if tiny else [(source_of(vessel, sea), *rest) for vessel, sea, *rest in others]
    for source, count, series in jobs:
        seconds = timed(lambda job=(source, count), series=series: make(*job, series=series), repeats)
        show(
            f"{count:,} of {source.vessel.name} in {source.sea.name}, {'series' if series else 'features'}",
            seconds,
            count,
        )
    return True


# Each takes `tiny`, and returns whether it passed.
def training(tiny):
    """Whether a captured step trains as the CPU does, and the nine Yu Kun networks' time on the paper's schedule."""
    if tiny:
        return True
    import seastate_core as seastate
    from seastate_core.learning.models.model import load_model
    from seastate_core.studies.yukun.run import FAMILIES, WHOLE

    with tempfile.TemporaryDirectory() as folder:
        passed, data = True, seastate.simulate("usv", 6000, seed=0, series=False, workdir=folder)
        for options in ({"arch": "spectral"}, {"arch": "mlp", "folds": 5}):
            models = [
                seastate.train(data, **options, epochs=5, seed=0, device=d, workdir=folder) for d in ("cpu", "cuda")
            ]
            cpu, gpu = (load_model(model).card.history for model in models)
            print(
                f"{options}: validation error {cpu.best:.3g} in {cpu.seconds:.1f} s on the CPU, "
                f"{gpu.best:.3g} in {gpu.seconds:.1f} s here"
            )
            passed &= abs(gpu.best / cpu.best - 1) < 0.1
        sea = seastate.load_sea(None, "yukun").replace(rate=1)
        data, minutes = seastate.simulate("yukun", 6000, sea=sea, seed=0, workdir=folder), 0
        for arch, attn in product(FAMILIES, ("none", "ca", "resca")):
            options = {"arch": arch, "attn": attn, "recipe": "paper", "settings": WHOLE, "device": "cuda"}
            history = load_model(seastate.train(data, **options, epochs=TIMED_EPOCHS, workdir=folder)).card.history
            minutes += history.seconds / len(history.epochs) * 200 / 60
    print(
        f"Nine Yu Kun networks, from {TIMED_EPOCHS} epochs each: {minutes:.1f} minutes if none stops before epoch 200"
    )
    return passed and minutes < MOST_MINUTES


PARTS = {"check": check, "speed": speed, "training": training}


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tiny", action="store_true", help="run a few small records in Numba's simulator")
    parser.add_argument("--only", choices=PARTS, help="run one part")
    options = parser.parse_args(arguments)
    if options.tiny:
        os.environ["NUMBA_ENABLE_CUDASIM"] = "1"
        # The simulator leaves the generator's wrapping integers to NumPy, and polls its threads without a pause.
        warnings.filterwarnings("ignore", "overflow encountered in scalar")
        sys.setswitchinterval(0.05)

    import torch

    from seastate_core.compute.devices import resolve_device
    from seastate_core.errors import InputError

    try:
        resolve_device("cuda")
    except InputError as error:
        return str(error)
    print(f"{'Simulator' if options.tiny else torch.cuda.get_device_name()}, torch {torch.__version__}")
    failed = []
    for name in [options.only] if options.only else PARTS:
        try:
            passed = PARTS[name](options.tiny)
        except Exception:
            # Time on a GPU is scarce, so one part's failure does not hide the others.
            traceback.print_exc()
            passed = False
        failed += [] if passed else [name]
    return f"Failed: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    sys.exit(main())
