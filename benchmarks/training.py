"""Time the papers' networks beside plain PyTorch, side by side.

    python benchmarks/training.py [perceptrons] [convolutions] [--epochs N]

With some tens of epochs, the convolutions' validation errors show whether the two are equally accurate.
"""

import argparse
import tempfile
import time
from itertools import product
from pathlib import Path

import torch

import seastate_core as seastate
import training_baseline as plain
from seastate_cli.process import keep_freed_memory
from seastate_core.datasets.dataset import Dataset
from seastate_core.learning.devices import describe
from seastate_core.learning.training.choice import Choice
from seastate_core.learning.training.loop import Loop
from seastate_core.learning.training.preparation import prepare
from seastate_core.observer import SILENT

CPU, SAMPLES = torch.device("cpu"), 288


def timed(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def fits_of(data, arch, **options):
    return prepare(Choice.checked(arch, recipe="paper", **options), data, 0, Path(), CPU, SILENT).fits


def scaled(fit, rows):
    return fit.model.regressor.scaled(fit.feed.take(rows))


def our_epoch(loop, epoch=0):
    loop.train_epoch(epoch, 100, time.monotonic(), float("inf"), SILENT, tight=False)


def perceptrons(folder, _):
    """One epoch of each of the six shapes, on one core, times 100 epochs and the number of such fits."""
    data = Dataset(seastate.simulate("usv", 48_000, seed=0, series=False, workdir=folder))
    cores, alone, stacked = torch.get_num_threads(), 0, 0
    torch.set_num_threads(1)
    for motions, (target, targets) in product(
        ("heave", "heave,roll", "heave,roll,pitch"), (("hs", 2), ("wave_heading", 1))
    ):
        fits = fits_of(data, "mlp", motions=motions, targets=target, folds=5)
        card, count = fits[0].model.card, 5 * targets * (1 if motions.count(",") == 2 else 3)
        trunk = [layer.weight.shape[1] for layer in fits[0].model.regressor.network.networks[0].trunk]
        network, records = plain.Perceptron(*card.input_shape, trunk), scaled(fits[0], fits[0].feed.training)
        one = timed(plain.epoch, network, torch.optim.Adam(network.parameters()), records, card.recipe.batch)
        together = timed(our_epoch, Loop(fits * (count // 5)))
        print(f"{motions} to {target}: {one:.2f} s an epoch alone, {together:.2f} s for {count} together")
        alone, stacked = alone + 100 * count * one, stacked + 100 * together
    print(
        f"105 fits, one core: {alone / 60:.0f} min one by one, {stacked / 60:.1f} stacked, {alone / stacked:.1f} times"
    )
    torch.set_num_threads(cores)


def convolutions(folder, epochs):
    sea = seastate.load_sea(None, "yukun").replace(rate=1)
    data, baselines = Dataset(seastate.simulate("yukun", 6000, sea=sea, seed=0, workdir=folder)), {}
    for arch, attn in product(("rescnn", "rescnn-sp", "mlstm"), ("none", "ca", "resca")):
        (fit,) = fits_of(data, arch, attn=attn, settings={"rate": 0.5, "samples": SAMPLES})
        network, records = plain.Convolutional(arch, attn, SAMPLES), scaled(fit, fit.feed.training)
        optimiser = torch.optim.Adam(network.parameters(), 5e-4)
        seconds = min(timed(plain.epoch, network, optimiser, records, 300, SAMPLES) for _ in range(epochs))
        baselines[arch, attn] = fit, seconds, plain.error(network, scaled(fit, fit.feed.validation), SAMPLES)
    # This lasts for the process, so the baselines go first.
    keep_freed_memory()
    for (arch, attn), (fit, theirs, error) in baselines.items():
        loop = Loop([fit])
        ours = min(timed(our_epoch, loop, epoch) for epoch in range(epochs))
        print(
            f"{arch} {attn}: {theirs:.2f} s an epoch plain, {ours:.2f} s here, {theirs / ours:.2f} times; "
            f"validation MSE {error:.1e} and {float(loop.validate().mean()):.1e}"
        )


if __name__ == "__main__":
    parts = {"convolutions": convolutions, "perceptrons": perceptrons}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--epochs", type=int, default=2)
    options = parser.parse_args()
    print(describe(CPU))
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.parts:
            parts[name](scratch, options.epochs)
