"""Scenario suggestions with a very large catalogue: `python -m benchmarks.scenario_scale --help`.

The catalogue is made up, on a scratch site with the default encoder, so this says nothing of accuracy. An answer is
timed as the desk asks for it: one text, with the checks for a new version and for changed scenarios.
"""

import argparse
import csv
import json
import os
import resource
import statistics
import time
from collections.abc import Callable
from itertools import product
from pathlib import Path

import django

from benchmarks.scratch_site import scratch_site

THINGS = (
    "phone tablet laptop router modem printer camera watch speaker television charger keyboard monitor headset "
    "doorbell thermostat kettle blender fridge oven heater lamp scooter bicycle drone"
)
TROUBLES = (
    "arrived broken,never arrived,will not start,overheats,was billed twice,is the wrong colour,makes a noise,"
    "needs a spare part,should be returned,was stolen,lost its settings,has no manual,leaks,smells of smoke,"
    "is cheaper elsewhere,was recalled,needs an update,came without a receipt,is too big,keeps restarting"
)
OPENINGS = ("Hello, my", "I am afraid that the", "Please help, our", "Good morning. The new", "Can you help? My")
NEW_TITLE, NEW_TEXT = "Gift voucher has expired", "Hello, the voucher that I got as a gift is out of date"
ANSWERS_TIMED = 200


def write_catalogue(folder: Path, count: int, taught: int) -> list[str]:
    """Writes solutions.csv and conversations.jsonl, and returns what the customers said."""
    topics = [f"{thing} {trouble}" for trouble, thing in product(TROUBLES.split(","), THINGS.split())]
    with (folder / "solutions.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["scenario", "title", "description", "solution"])
        for number in range(count):
            series, topic = divmod(number, len(topics))
            description = f"The customer says that their series {series} {topics[topic]}, and asks what we will do."
            writer.writerow([f"s{number}", f"Series {series} {topics[topic]}", description, "Help them."])
    said = [
        (f"s{number}", f"{opening} {topic}") for number, topic in enumerate(topics[:taught]) for opening in OPENINGS
    ]
    chats = [{"id": text, "scenario": key, "turns": [{"speaker": "customer", "text": text}]} for key, text in said]
    (folder / "conversations.jsonl").write_text("\n".join(map(json.dumps, chats)))
    return [text for _, text in said]


def seconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def time_answers(texts: list[str]) -> None:
    django.setup()
    from csassist.models import Family, Scenario
    from csassist.pipelines.serving import serve
    from csassist.queries.datasets.scenarios import Ask, frame

    def best(text: str) -> int:
        return int(serve(Family.SCENARIOS).predict(frame([Ask(text, None, None, None)]))[0].labels[0])

    print(f"A cold worker's first answer: {seconds(best, texts[0]):.1f} s")
    times = [1000 * seconds(best, text) for text in texts[:ANSWERS_TIMED]]
    print(f"An answer: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")
    new = Scenario.objects.create(key="new", title=NEW_TITLE, solution="Renew it.")
    print(f"The first answer after a scenario is added: {1000 * seconds(best, NEW_TEXT):.0f} ms")
    print(f"The new scenario is recommended: {best(NEW_TEXT) == new.pk}")
    print(f"The worker's peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenarios", type=int, default=10_000)
    parser.add_argument("--taught", type=int, default=100, help="how many have examples, up to 500")
    parser.add_argument("--quick", action="store_true", help="stop at the quick model")
    arguments = parser.parse_args()
    with scratch_site() as site:
        texts = write_catalogue(site.folder, arguments.scenarios, min(arguments.taught, arguments.scenarios))
        site.run("import", "solutions", "solutions.csv")
        site.run("import", "conversations", "conversations.jsonl")
        training = seconds(site.run, "train", "scenarios", *["--quick"] * arguments.quick)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        print(f"Training on {arguments.scenarios:,} scenarios: {training:.0f} s, and {peak:.0f} MB at most")
        os.environ.update(site.environment, DJANGO_SETTINGS_MODULE="csassist.settings")
        time_answers(texts)


if __name__ == "__main__":
    main()
