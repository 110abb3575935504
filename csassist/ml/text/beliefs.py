"""What a text model makes of some texts, before any threshold is applied."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Beliefs:
    """A row a text: calibrated `probabilities` with a column a label, and whether it is `unfamiliar` to the model."""

    probabilities: np.ndarray
    unfamiliar: np.ndarray
