"""How fast the mail model answers, beside its peers: `python -m benchmarks.text_speed --help`.

The CSV's texts are repeated until there are enough of them. Each copy has its own pattern of spaces, tabs and
line breaks between the words, so all are distinct, and as long and as hard as the original. No contender remembers a
text. Each runs by itself in a fresh process, and the peers' loading is not timed.
"""

import argparse
import csv
import os
import random
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain, islice, product, zip_longest
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, NamedTuple

from benchmarks import text_peers
from benchmarks.text_peers import Settings

if TYPE_CHECKING:
    from csassist.ml.text import TextModel

GAPS = " \t\n\N{NO-BREAK SPACE}"
SINGLE_TEXTS = 300


class Result(NamedTuple):
    texts: int
    seconds: float
    one_text_ms: float
    peak_mb: float

    @property
    def rate(self) -> float:
        return self.texts / self.seconds


def distinct_texts(originals: Sequence[str], count: int) -> list[str]:
    def copies(words: tuple[str, ...]) -> Iterator[str]:
        for gaps in product(GAPS, repeat=len(words) - 1):
            yield "".join(chain.from_iterable(zip(words, (*reversed(gaps), ""), strict=True)))

    worded = dict.fromkeys(tuple(text.split()) for text in originals if text.strip())
    texts = list(islice(filter(None, chain.from_iterable(zip_longest(*map(copies, worded)))), count))
    random.Random(0).shuffle(texts)
    return texts


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_texts(path: Path) -> list[str]:
    return [row.get("text") or f"{row['subject']} {row['body']}" for row in read_rows(path)]


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def seconds_for(function: Callable[..., object], *arguments: Any) -> float:
    began = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began


def peak_mb(whose: int) -> float:
    return resource.getrusage(whose).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(contender: Callable[[], Settings], texts: Sequence[str]) -> Result:
    """Every setting is warmed up and tried on a fifth of the texts. The fastest is timed on all, and on single ones."""
    settings, trial, singles = list(contender()), texts[: len(texts) // 5 + 1], texts[:SINGLE_TEXTS]
    fastest = min(settings, key=lambda answer: min(seconds_for(answer, trial) for _ in range(2)))
    seconds = seconds_for(fastest, texts)
    one_text = min(statistics.median(seconds_for(answer, [text]) for text in singles) for answer in settings)
    return Result(len(texts), seconds, 1000 * one_text, peak_mb(resource.RUSAGE_SELF))


def report(results: Mapping[str, Result]) -> None:
    ours = next(iter(results.values()))
    print(f"{'':40}{'texts':>8}{'a second':>10}{'csassist is':>13}{'one text, ms':>14}{'peak MB':>9}")
    for name, result in results.items():
        speeds = f"{result.rate:10,.0f}{ours.rate / result.rate:12.1f}×{result.one_text_ms:14.2f}"
        print(f"{name:40}{result.texts:8,}{speeds}{result.peak_mb:9,.0f}")


def served_model() -> "TextModel":
    import django

    django.setup()
    from csassist.pipelines.serving import serve

    return serve("mail").model


def stored_model(folder: Path, encoder: str) -> "TextModel":
    from csassist.ml.text import load_text_model

    return load_text_model(folder, encoder=encoder)


def predicting(load: Callable[[], "TextModel"]) -> Settings:
    yield load().predict


def encoder_of(load: Callable[[], "TextModel"]) -> str:
    return load().encoder.name


def labels_from(load: Callable[[], "TextModel"], texts: Sequence[str]) -> list[str]:
    return [ranking.labels[0] for ranking in load().predict(texts)]


def run_predict(texts: Sequence[str]) -> tuple[float, float]:
    """The seconds and the peak memory of the whole command."""
    with TemporaryDirectory() as scratch, Path(scratch, "answers.csv").open("w") as answers:
        with (asks := Path(scratch, "asks.csv")).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([text] for text in ["text", *texts])
        command = [sys.executable, "-m", "csassist", "predict", "mail", asks]
        seconds = seconds_for(partial(subprocess.run, command, stdout=answers, check=True))
        if (answered := len(read_rows(Path(answers.name)))) != len(texts):
            sys.exit(f"`predict` answered {answered} of {len(texts)} texts.")
    return seconds, peak_mb(resource.RUSAGE_CHILDREN)


def on_cpu(options: argparse.Namespace, texts: list[str]) -> None:
    os.environ.update(
        CSASSIST_DATA_DIR=str(options.site), DJANGO_SETTINGS_MODULE="csassist.settings", CUDA_VISIBLE_DEVICES=""
    )
    encoder, sample = apart(encoder_of, served_model), texts[: options.sample]
    seconds, peak = apart(run_predict, texts)
    loaded = apart(measure, partial(predicting, served_model), sample)
    peers = {
        "sentence-transformers, defaults": text_peers.default_sentence_transformers,
        "the encoder in int8 ONNX Runtime": text_peers.int8_onnx_runtime,
    }
    report(
        {"csassist predict mail, start to finish": Result(len(texts), seconds, loaded.one_text_ms, peak)}
        | {name: apart(measure, partial(peer, encoder), sample) for name, peer in peers.items()}
    )


def train(examples: Path, folder: Path, encoder: str) -> None:
    from csassist.ml.text import TextExample, learn_text

    began = time.perf_counter()
    rows = list(map(TextExample, read_texts(examples), (row["label"] for row in read_rows(examples))))
    for lesson in learn_text(rows, descriptions={}, encoder=encoder):
        print(f"Learnt after {time.perf_counter() - began:.0f} s: {lesson.settings}", flush=True)
    lesson.model.save(folder)


def on_gpu(options: argparse.Namespace, texts: list[str]) -> None:
    if options.train:
        apart(train, options.train, options.model, options.encoder)
    load = partial(stored_model, options.model, options.encoder)
    peer = partial(text_peers.half_sentence_transformers, apart(encoder_of, load))
    report(
        {
            "csassist, loaded": apart(measure, partial(predicting, load), texts),
            "sentence-transformers, fp16, best batch": apart(measure, peer, texts[: options.sample]),
        }
    )
    originals = read_texts(options.texts)
    here = apart(labels_from, load, originals)
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    same = statistics.fmean(map(str.__eq__, here, apart(labels_from, load, originals)))
    print(f"The same label as on the CPU for {same:.2%} of the file's {len(originals):,} texts.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    modes = parser.add_subparsers(required=True)
    cpu = modes.add_parser("cpu", help="the whole `csassist predict mail` command")
    cpu.add_argument("site", type=Path, help="the data folder of a site with a mail model in service")
    gpu = modes.add_parser("gpu", help="a loaded model, with no site and no Django")
    gpu.add_argument("model", type=Path, help="the `model` folder from a version's archive")
    gpu.add_argument("--train", type=Path, metavar="CSV", help="first fill that folder, learning from text and label")
    gpu.add_argument("--encoder", default="", help="a hub name or a folder")
    for mode, run, sample in ((cpu, on_cpu, 5000), (gpu, on_gpu, 100_000)):
        mode.add_argument("texts", type=Path, help="a CSV with `text`, or `subject` and `body`")
        mode.add_argument("--count", type=int, default=100_000, help="texts to answer (default: %(default)s)")
        mode.add_argument("--sample", type=int, default=sample, help="how many the peers get (default: %(default)s)")
        mode.set_defaults(run=run)
    options = parser.parse_args()
    options.run(options, distinct_texts(read_texts(options.texts), options.count))


if __name__ == "__main__":
    main()
