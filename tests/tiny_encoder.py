"""A stand-in for the sentence encoder, so that tests are quick and download nothing."""

import string
from pathlib import Path

import torch
import transformers


def make_tiny_encoder(folder: Path, *, seed: int = 0) -> Path:
    """Write a random BERT that reads letter by letter. It knows no meanings: a model on it leans on wording."""
    characters = string.ascii_lowercase + string.digits
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters, *(f"##{c}" for c in characters)]
    config = transformers.BertConfig(
        vocab_size=len(tokens), hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32
    )
    transformers.logging.disable_progress_bar()
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = transformers.BertModel(config)
    # A large part common to every text keeps the random rest from swaying predictions.
    network.embeddings.token_type_embeddings.weight.data *= 3
    network.save_pretrained(folder)
    transformers.BertTokenizer(vocab={token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    return folder
