"""What a practitioner would run instead of csassist. Each only encodes: classifying would cost it a little more."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from csassist.ml.device import cores
from csassist.ml.runtime import FastNetwork, pretrained
from csassist.ml.runtime.batches import Rows
from csassist.ml.runtime.cpu import open_session

# A contender offers one or more settings, and is timed with the fastest.
Settings = Iterator[Callable[[Sequence[str]], object]]


def default_sentence_transformers(encoder: str) -> Settings:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(encoder, device="cpu", local_files_only=True)
    model.max_seq_length = min(model.max_seq_length, pretrained.MAX_TOKENS)  # It reads no more than csassist does.
    yield model.encode


def half_sentence_transformers(encoder: str) -> Settings:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(encoder, device="cuda", local_files_only=True).half()
    model.max_seq_length = min(model.max_seq_length, pretrained.MAX_TOKENS)
    for size in (128, 256, 512, 1024, 2048, 4096):
        yield partial(model.encode, batch_size=size)


def int8_onnx_runtime(encoder: str) -> Settings:
    """Fused attention, the library's own quantiser, and batches of like length, on all cores in either way."""
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic
    from tokenizers import Tokenizer

    folder = pretrained.compiled(encoder)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    network = FastNetwork.load(folder, partial(pretrained.read_network, encoder))
    with TemporaryDirectory() as scratch:
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = f"{scratch}/float.onnx"
        ports = open_session(network.graphs["float"], network.weights, options).get_inputs()
        tables = {port.name: network.weights[port.name] for port in ports if port.name in network.weights}
        quantize_dynamic(
            f"{scratch}/float.onnx", f"{scratch}/int8.onnx", ["MatMul"], extra_options={"DefaultTensorType": 1}
        )
        model = Path(scratch, "int8.onnx").read_bytes()

    def encode(session: onnxruntime.InferenceSession, workers: int, budget: int, texts: Sequence[str]) -> object:
        tokens = Rows([encoding.ids for encoding in tokenizer.encode_batch_fast(list(texts))])

        def run(rows: np.ndarray) -> object:
            ids, mask = tokens.padded(rows, tokens.width(rows))
            return session.run(None, {"ids": ids, "mask": mask, **tables})

        with ThreadPoolExecutor(workers) as pool:
            return list((pool.map if len(texts) > 1 else map)(run, tokens.buckets(budget)))

    for threads in {1, cores()}:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        session = onnxruntime.InferenceSession(model, options)
        for budget in (256, 512, 2048):
            yield partial(encode, session, cores() // threads, budget)
