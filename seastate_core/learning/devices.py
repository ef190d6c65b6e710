"""Choosing where a network runs."""

import torch

from seastate_core.errors import InputError, require_one_of


def choose_device(name: str) -> torch.device:
    require_one_of("a device", name, ("auto", "cpu", "cuda"))
    if name == "cuda" and not torch.cuda.is_available():
        cause = "finds no NVIDIA GPU and driver" if torch.version.cuda else "was built without CUDA"
        raise InputError(f"--device cuda: torch {torch.__version__} {cause}. Pass --device cpu.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")
