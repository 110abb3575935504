"""Each member, the panel, the student and the cascade, side by side: `python -m benchmarks.text_quality --help`.

The files are those of `csassist import examples`. Test rows with a label that training never saw are out of scope:
they are left out of the accuracies, and are right only when abstained on.
"""

import argparse
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import django
import numpy as np

from benchmarks.scratch_site import scratch_site
from csassist.connectors.tables import Spelling
from csassist.ml.ranking import figures
from csassist.ml.text import TextModel
from csassist.ml.text.texts import clean


def answers_of_parts(model: TextModel, texts: list[str]) -> tuple[dict[str, np.ndarray], float]:
    """Each part's scores, and the share of texts that the panel answers."""
    strings = [clean(text) for text in texts]
    tokens = model.encoder.tokenise(strings)
    parts = dict(model.panel.members.scores(strings, tokens))
    parts["panel"] = replace(model, student=None).believe(texts).probabilities
    if not model.student:
        return parts, 1.0
    parts["student"], handed_on = model.student.weigh(model.student.network(tokens))
    parts["cascade"] = model.believe(texts).probabilities
    return parts, float(handed_on.mean())


def compare(model: TextModel, settings: dict[str, Any], texts: np.ndarray, truth: np.ndarray) -> None:
    in_scope = np.isin(truth, model.labels)
    known, right = texts[in_scope].tolist(), truth[in_scope]
    parts, handed_on = answers_of_parts(model, known)
    print("| Part | Weight | Held back | Test |\n| --- | --- | --- | --- |")
    for name, held_back in settings["accuracy"].items():
        tested = f"{np.mean(np.take(model.labels, parts[name].argmax(axis=1)) == right):.2%}" if name in parts else ""
        print(f"| {name} | {settings['weights'].get(name, '')} | {held_back:.2%} | {tested or 'no seat'} |")
    print(f"| handed on | | {settings.get('handed_on', 1):.1%} | {handed_on:.1%} |\n")

    measured = figures(model.predict(known), right.tolist())
    if foreign := model.predict(texts[~in_scope].tolist()):
        measured["out_of_scope_abstained"] = float(np.mean([ranking.abstained for ranking in foreign]))
    print(*(f"{name} {round(value, 4)}" for name, value in measured.items() if value is not None), sep=", ")


def measure(data_folder: Path, test: Path) -> None:
    os.environ.update(CSASSIST_DATA_DIR=str(data_folder), DJANGO_SETTINGS_MODULE="csassist.settings")
    django.setup()
    from csassist.pipelines.families.recipe import TRUTH
    from csassist.pipelines.serving import serve

    served = serve("mail")
    rows = served.recipe.read(test, Spelling(), with_truth=True)
    compare(served.model, served.version.settings, rows["text"].to_numpy(), rows[TRUTH].to_numpy())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="examples to train on, or the data folder of a site that has trained")
    parser.add_argument("test", type=Path, help="examples to measure on")
    arguments = parser.parse_args()
    train, test = arguments.train.resolve(), arguments.test.resolve()
    if train.is_dir():
        measure(train, test)
        return
    with scratch_site() as site:
        site.run("import", "examples", str(train))
        site.run("train", "mail")
        os.environ.update(site.environment)
        measure(Path(site.environment["CSASSIST_DATA_DIR"]), test)


if __name__ == "__main__":
    main()
