"""A pretrained encoder's files: fetched once, and compiled once so that serving needs no torch or transformers."""

import hashlib
import logging
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from filelock import FileLock
from huggingface_hub import cached_assets_path, try_to_load_from_cache

from csassist.errors import Refused
from csassist.ml.runtime.network import FastNetwork

if TYPE_CHECKING:
    from csassist.ml.runtime.transformer import SentenceNetwork

MAX_TOKENS = 128
# Raise it when `SentenceNetwork` or its export changes.
COMPILED_FORMAT = 3


def compiled(name: str) -> Path:
    """A folder in Hugging Face's cache with `tokenizer.json` and the encoder as a `FastNetwork`."""
    try:
        cache = cached_assets_path("csassist", "encoders")
        if not (cache / _key(name)).exists():
            # Unless transformers is here already, a process that only serves would carry it for good.
            (_compile if "transformers" in sys.modules else _compile_apart)(name, cache)
    except OSError as error:
        raise Refused(
            f"The text encoder {name} could not be prepared: {error}. "
            "Set the environment variable HF_HOME to a folder that can be written to, and try again."
        ) from error
    return cache / _key(name)  # A download changes the key.


def read_network(name: str) -> "SentenceNetwork":
    from csassist.ml.runtime.transformer import SentenceNetwork

    return SentenceNetwork(_fetch(name)[1])


def _compile_apart(name: str, cache: Path) -> None:
    child = subprocess.run([sys.executable, "-P", "-m", __name__, name, cache], stderr=subprocess.PIPE, text=True)
    if child.returncode:
        raise Refused(child.stderr.strip() or f"Preparing the text encoder {name} was stopped. Is memory short?")


def _compile(name: str, cache: Path) -> None:
    """One process does it while others wait, and the folder is moved into place whole."""
    from csassist.ml.runtime.transformer import SentenceNetwork

    with FileLock(cache / "lock"), TemporaryDirectory(dir=cache) as scratch:
        if (cache / _key(name)).exists():
            return
        wrapper, network = _fetch(name)
        FastNetwork.compile(SentenceNetwork(network), quantise=True).save(folder := Path(scratch, "encoder"))
        tokenizer = wrapper.backend_tokenizer
        tokenizer.no_padding()
        tokenizer.enable_truncation(min(MAX_TOKENS, wrapper.model_max_length))
        tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
        folder.replace(cache / _key(name))


def _key(name: str) -> str:
    """Changes when any of the encoder's files does."""
    source = _local_folder(name)
    files = sorted(path for path in source.iterdir() if path.is_file()) if source else []
    stamps = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return hashlib.sha256(repr((COMPILED_FORMAT, name, stamps)).encode()).hexdigest()[:24]


def _local_folder(name: str) -> Path | None:
    """Given a hub name, transformers calls the hub even for files that it has. Given a folder, it never does."""
    if Path(name).is_dir():
        return Path(name)
    with suppress(ValueError):  # Not a hub name either.
        if isinstance(config := try_to_load_from_cache(name, "config.json"), str):
            return Path(config).parent
    return None


def _fetch(name: str) -> tuple[Any, Any]:
    """The tokenizer and the network, from the hub only when they are not on this machine already."""
    try:
        if folder := _local_folder(name):
            with suppress(OSError, ValueError):  # An interrupted download leaves a folder that lacks files.
                return _read(str(folder))
        return _read(name)
    # The hub client, its HTTP library and the file readers share no narrower base class.
    except Exception as error:
        raise Refused(
            f"The text encoder {name} could not be downloaded or read. Copy its files from Hugging Face to a folder "
            "on this machine, set the environment variable CSASSIST_ENCODER to that folder, and try again."
        ) from error


def _read(source: str) -> tuple[Any, Any]:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)

    tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    # Given no tokenizer files, transformers makes up one that reads every word as unknown.
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise FileNotFoundError(f"{source} has no tokenizer")
    network = transformers.AutoModel.from_pretrained(
        source, dtype="float32", use_safetensors=True, trust_remote_code=False
    )
    return tokenizer, network


if __name__ == "__main__":
    try:
        _compile(sys.argv[1], Path(sys.argv[2]))
    except (Refused, OSError) as failure:
        sys.exit(str(failure))
