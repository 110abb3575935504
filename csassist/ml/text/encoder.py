"""A frozen sentence encoder: texts in, unit vectors out."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from huggingface_hub import try_to_load_from_cache
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pad_sequence

from csassist.errors import Refused
from csassist.ml.device import best_device

MAX_TOKENS = 128
TOKENS_PER_BATCH = {"cpu": 2048, "cuda": 32768}

_PROBE = "Hello, I was charged twice for order 1234. Can you help?"

_loading = threading.Lock()


class Encoder:
    """The mean of a transformer's token vectors. Get one with `Encoder.shared`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.device = best_device()
        tokenizer, network = _fetch(name)
        self._network = network.to(self.device, _fastest_dtype(self.device)).eval()
        self._padding_id: int = tokenizer.pad_token_id or 0
        # Set up once and used directly: the wrapper reconfigures it on each call, which is unsafe between threads.
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(min(MAX_TOKENS, tokenizer.model_max_length))
        self.dimensions: int = network.config.hidden_size
        self.fingerprint = self.encode([_PROBE])[0]

    @staticmethod
    def shared(name: str) -> "Encoder":
        """This process's one copy of the encoder with that hub name, or in that folder."""
        with _loading:
            return _cached(str(Path(name).resolve()) if Path(name).is_dir() else name)

    @staticmethod
    def find(fingerprint: np.ndarray, *, name: str, elsewhere: str = "") -> "Encoder":
        """The encoder that a model was trained with: any other would give it confident nonsense."""
        for place in filter(None, (elsewhere, name)):
            found = Encoder.shared(place)
            # The slack is for number formats, which differ between machines.
            if found.dimensions == len(fingerprint) and found.fingerprint @ fingerprint > 0.99:
                return found
        raise Refused(f"The text encoder {name} has changed since this model was trained. Train the model again.")

    @torch.inference_mode()
    def encode(self, texts: Sequence[str], report: Callable[[float], None] | None = None) -> np.ndarray:
        """One row a text. `report` hears what share of the work is done."""
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(texts))]
        lengths = np.array([len(ids) for ids in tokens], dtype=np.int64)
        vectors = np.empty((len(texts), self.dimensions), dtype=np.float32)
        done = 0
        for rows in _length_buckets(lengths, TOKENS_PER_BATCH[self.device.type]):
            vectors[rows] = self._encode_batch([tokens[row] for row in rows], lengths[rows])
            done += lengths[rows].sum()
            if report:
                report(float(done / lengths.sum()))
        return vectors

    def _encode_batch(self, tokens: list[list[int]], lengths: np.ndarray) -> np.ndarray:
        ids = pad_sequence([torch.tensor(row) for row in tokens], batch_first=True, padding_value=self._padding_id)
        mask = (torch.arange(ids.shape[1]) < torch.from_numpy(lengths)[:, None]).to(self.device)
        states = self._network(input_ids=ids.to(self.device), attention_mask=mask).last_hidden_state
        return normalize((states.float() * mask[..., None]).sum(dim=1), dim=1).cpu().numpy()


# Room for both text models' encoders, and for one that a new version brings.
_cached = lru_cache(maxsize=3)(Encoder)


def _length_buckets(lengths: np.ndarray, budget: int) -> Iterator[np.ndarray]:
    """Batches of rows of like length, so that little work goes on padding."""
    rows = np.argsort(-lengths, kind="stable")
    while len(rows):
        size = budget // lengths[rows[0]]
        yield rows[:size]
        rows = rows[size:]


def _fastest_dtype(device: torch.device) -> torch.dtype:
    if device.type == "cuda":
        return torch.float16
    # Without these instructions bfloat16 is emulated, and slower than float32.
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


def _fetch(name: str) -> tuple[Any, Any]:
    """The tokenizer and the network, from the hub only when they are not on this machine already."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)

    try:
        if folder := _local_folder(name):
            with suppress(OSError, ValueError):  # An interrupted download leaves a folder that lacks files.
                return _read(folder)
        return _read(name)
    # The hub client, its HTTP library and the file readers share no narrower base class.
    except Exception as error:
        raise Refused(
            f"The text encoder {name} could not be downloaded or read. Copy its files from Hugging Face to a folder "
            "on this machine, set the environment variable CSASSIST_ENCODER to that folder, and try again."
        ) from error


def _local_folder(name: str) -> str | None:
    """Given a hub name, transformers calls the hub even for files that it has. Given a folder, it never does."""
    if Path(name).is_dir():
        return name
    config = try_to_load_from_cache(name, "config.json")
    return str(Path(config).parent) if isinstance(config, str) else None


def _read(source: str) -> tuple[Any, Any]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    # Given no tokenizer files, transformers makes up one that reads every word as unknown.
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise FileNotFoundError(f"{source} has no tokenizer")
    return tokenizer, transformers.AutoModel.from_pretrained(source, use_safetensors=True, trust_remote_code=False)
