import torch


def best_device() -> torch.device:
    """The GPU when there is one. `CUDA_VISIBLE_DEVICES=` keeps a worker on the CPU."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
