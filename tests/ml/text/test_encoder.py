import shutil

import numpy as np
import pytest

from csassist.errors import Refused
from csassist.ml.text import Encoder


def test_an_encoder_is_loaded_once_however_its_folder_is_spelt(encoder):
    assert Encoder.shared(encoder) is Encoder.shared(f"{encoder}/.")


def test_a_vector_does_not_depend_on_the_rest_of_its_batch(encoder):
    texts = ["short", "a much longer text " * 30, "", "of middling length"] * 10
    shared = Encoder.shared(encoder)

    alone = np.concatenate([shared.encode([text]) for text in texts])

    assert shared.encode(texts) == pytest.approx(alone, abs=0.01)


def test_a_missing_encoder_is_refused_with_the_setting_to_use(tmp_path):
    with pytest.raises(Refused, match="CSASSIST_ENCODER"):
        Encoder.shared(str(tmp_path / "missing"))


@pytest.mark.parametrize("lost", ["tokenizer*", "*.safetensors", "*"])
def test_a_half_copied_encoder_is_refused(encoder, tmp_path, lost):
    folder = shutil.copytree(encoder, tmp_path / "half", ignore=shutil.ignore_patterns(lost))

    with pytest.raises(Refused, match="could not be downloaded or read"):
        Encoder.shared(str(folder))


def test_an_encoder_that_changed_since_training_is_refused(encoder, other_encoder):
    with pytest.raises(Refused, match="Train the model again"):
        Encoder.find(Encoder.shared(encoder).fingerprint, name=other_encoder)
