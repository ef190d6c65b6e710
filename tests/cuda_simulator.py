"""Run by test_cuda.py in a process of its own, since Numba chooses its simulator when it is imported.

It runs the GPU script and two commands' work, and leaves their results in the folder that it is given.
"""

import json
import sys
from pathlib import Path

import numba
import torch

import gpu
import seastate_core as seastate
from seastate_core.compute.cuda.simulated import SimulatedGpu

folder, launches, start = Path(sys.argv[1]), {}, SimulatedGpu._start


def recording(self, kernel, arguments):
    types = [numba.typeof(each.numpy() if isinstance(each, torch.Tensor) else each) for each in arguments]
    launches.setdefault(kernel.__name__, set()).add(
        tuple((str(each.dtype), each.ndim, each.layout) if hasattr(each, "ndim") else str(each) for each in types)
    )
    start(self, kernel, arguments)


SimulatedGpu._start = recording
status = gpu.main(["--tiny"])
assert not {"zarr", "xarray"} & set(sys.modules), "A GPU machine may lack these."

# Room for two records at a time.
SimulatedGpu.memory = 200_000
sea = seastate.load_sea(None, "usv").replace(duration=40, rate=2, band={"low": 0.3, "high": 2, "count": 6})
for device in ("cuda", "cpu"):
    seastate.simulate("usv", 11, sea=sea, seed=1, series=False, device=device, output=folder / f"{device}-features")
    seastate.simulate("usv", 11, sea=sea, seed=1, device=device, output=folder / f"{device}-series")
    seastate.add_features(folder / f"{device}-series", device=device)
(folder / "launches.json").write_text(json.dumps({name: list(types) for name, types in launches.items()}))
sys.exit(status)
