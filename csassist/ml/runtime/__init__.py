"""Trained networks at serving speed: ONNX Runtime on a CPU, and CUDA graphs on a GPU."""

from csassist.ml.runtime.network import FastNetwork

__all__ = ["FastNetwork"]
