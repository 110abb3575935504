"""A model on disk: weights in safetensors, the rest in JSON with a format number, and never a pickle."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from csassist.errors import Refused

FORMAT = 1


def save_parts(folder: Path, config: dict[str, Any], weights: dict[str, np.ndarray]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps({"format": FORMAT, **config}), "utf-8")
    save_file({name: np.ascontiguousarray(array) for name, array in weights.items()}, folder / "weights.safetensors")


def load_parts(folder: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    config = json.loads((folder / "config.json").read_text("utf-8"))
    if (found := config.pop("format")) > FORMAT:
        raise Refused(f"This model has format {found}, and this csassist reads up to {FORMAT}. Upgrade csassist.")
    return config, load_file(folder / "weights.safetensors")
