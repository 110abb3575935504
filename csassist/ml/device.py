"""What this machine can compute with. Asking costs a machine without a GPU no import of torch."""

import ctypes
import os
from functools import cache
from typing import TYPE_CHECKING

from numpy._core._multiarray_umath import __cpu_features__  # type: ignore[import-not-found,unused-ignore]

if TYPE_CHECKING:
    import torch


@cache
def has_gpu() -> bool:
    """`CUDA_VISIBLE_DEVICES=` keeps a worker on the CPU."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    if driver.cuInit(0) != 0:
        return False
    import torch

    return torch.cuda.is_available()


def best_device() -> "torch.device":
    import torch

    return torch.device("cuda" if has_gpu() else "cpu")


def gains_from_int8() -> bool:
    """Whether the processor sums products of bytes in one instruction. Others gain little, and can overflow."""
    return any(__cpu_features__.get(feature) for feature in ("AVX512VNNI", "ASIMDDP"))


def cores() -> int:
    """How many threads to compute with. `OMP_NUM_THREADS` sets it, as it does for torch and NumPy."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(asked)) if asked.isdecimal() else os.cpu_count() or 1
