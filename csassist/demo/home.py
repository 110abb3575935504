"""The demo's own site, in a folder of its own. This runs before Django has read its settings."""

import os
import shutil
from pathlib import Path

from platformdirs import user_data_dir

from csassist import datadir
from csassist.errors import Refused

OF_THE_REAL_SITE = ("DATABASE_URL", "REDIS_URL", "CSASSIST_URL", "CSASSIST_SECRET_KEY")
# Files in the folder: the first says that the site is a demo's, the second that its first start was completed.
OURS, READY = "demo-site", "demo-ready"


def move_in() -> None:
    """Point this process, and so its children, away from the real site."""
    folder = Path(os.environ.get("CSASSIST_DATA_DIR") or user_data_dir("csassist")) / "demo"
    for name in OF_THE_REAL_SITE:
        os.environ.pop(name, None)
    os.environ.update(CSASSIST_DATA_DIR=str(folder), CSASSIST_DEMO="1")


def clear_out(folder: Path) -> None:
    """Remove an earlier demo's site, and never any other."""
    if any((folder / "database").iterdir()) and not (folder / OURS).exists():
        raise Refused(f"{folder} holds a site that is not a demo. Set CSASSIST_DATA_DIR to another folder.")
    (folder / OURS).touch()
    (folder / READY).unlink(missing_ok=True)
    for inner in folder.glob("*/"):
        shutil.rmtree(inner)
    datadir.prepare(folder)
