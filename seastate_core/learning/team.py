"""The processes that `torchrun` starts to train one model. A lone process is a team of one."""

import atexit
import os
from typing import TypeVar

import torch
from torch import Tensor, distributed

Value = TypeVar("Value")


def in_team() -> bool:
    return distributed.is_available() and distributed.is_initialized()


def size() -> int:
    return distributed.get_world_size() if in_team() else 1


def leads() -> bool:
    """Whether this is the process that speaks and writes."""
    return not in_team() or distributed.get_rank() == 0


def join(device: torch.device) -> torch.device:
    """Meet the other processes, if there are any, and return this one's device."""
    if not (distributed.is_available() and distributed.is_torchelastic_launched()):
        return device
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    if not in_team():
        distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
        atexit.register(distributed.destroy_process_group)
    return device


def agree(value: Value) -> Value:
    """The leader's `value`, in every process."""
    values = [value]
    if in_team():
        distributed.broadcast_object_list(values, device=torch.device("cpu"))
    return values[0]


def share(rows: Tensor) -> Tensor:
    """This process's part of the last axis."""
    return rows.tensor_split(size(), dim=-1)[distributed.get_rank()] if in_team() else rows
