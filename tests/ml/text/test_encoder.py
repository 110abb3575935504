import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers

from csassist.errors import Refused
from csassist.ml.runtime.batches import Rows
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


@pytest.mark.parametrize("kind", ["bert", "xlm-roberta", "mpnet"])
def test_each_kind_of_encoder_gives_the_vectors_that_transformers_does(encoder, tmp_path, kind):
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 48}
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), initializer_range=0.2, **sizes)
    original = transformers.AutoModel.from_config(config).eval()
    original.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    texts = ["hi", "where is my parcel", "charged twice"]
    with torch.no_grad():
        sums = [original(torch.tensor([tokenizer.encode(text)]))[0].sum(dim=1) for text in texts]
    expected = pytest.approx(torch.nn.functional.normalize(torch.cat(sums)).numpy(), abs=2e-3)

    shared = Encoder.shared(str(tmp_path))
    ids, mask = Rows(shared.tokenise(texts)).padded(np.arange(3), 24)

    assert shared.encode(texts) == expected
    assert shared.trainable().eval()(torch.tensor(ids), torch.tensor(mask)).detach().numpy() == expected


def test_an_encoder_whose_files_change_is_compiled_again(encoder, other_encoder, tmp_path):
    folder = str(shutil.copytree(encoder, tmp_path / "encoder"))
    Encoder(folder)

    shutil.copytree(other_encoder, folder, dirs_exist_ok=True)

    assert Encoder(folder).fingerprint == pytest.approx(Encoder.shared(other_encoder).fingerprint)


def test_a_process_that_only_serves_on_a_cpu_never_imports_torch(encoder, tmp_path):
    script = "import sys, csassist.ml.text as text; text.Encoder(sys.argv[1]); print(*sys.modules)"

    imported = subprocess.check_output(
        [sys.executable, "-c", script, encoder],
        env=os.environ | {"CUDA_VISIBLE_DEVICES": "", "HF_ASSETS_CACHE": str(tmp_path)},
        text=True,
    ).split()

    assert "onnxruntime" in imported
    assert not {"torch", "transformers", "onnx"} & set(imported)


def test_many_texts_get_the_tokens_that_each_gets_alone(encoder):
    texts = ["", " ", "Café  closed?!", "a\tb\nc \x00 d", "[SEP] 漢字 e\u0301 \u0301x", "long " * 200, "x" * 300] * 5
    shared = Encoder.shared(encoder)

    assert shared.tokenise(texts) == [shared.tokenise([text])[0] for text in texts]
