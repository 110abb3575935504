"""The company's data files, and the filling in of their wording."""

import re
import tomllib
from importlib.resources import files
from random import Random
from typing import Any


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((files("csassist.demo") / "company" / f"{name}.toml").read_text(encoding="utf-8"))


DESK, SCENARIOS, JOURNEYS, WORDING = map(_read, ["desk", "scenarios", "journeys", "wording"])
ALTERNATIVES = re.compile(r"\[([^][]*)]")


def vary(random: Random, template: str, **details: str) -> str:
    """Pick one of each [a|b], and fill each {slot}."""
    slots = {name: random.choice(values) for name, values in WORDING["slots"].items()}
    picked = ALTERNATIVES.sub(lambda found: random.choice(found[1].split("|")), template)
    return picked.format_map(slots | details)
