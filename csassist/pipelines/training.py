"""The life cycle of every family: fit, measure on held-back rows, store, and serve unless clearly worse."""

import logging
import time
from itertools import islice
from typing import Any

from csassist.actions import training as actions
from csassist.actions.versions import prune_archives
from csassist.errors import Refused
from csassist.ml.insights.report import report
from csassist.ml.training import Progress, silently
from csassist.models import ModelVersion, Training
from csassist.models.site import PRECISION_FIELDS
from csassist.pipelines import archives
from csassist.pipelines.families import recipe_for
from csassist.pipelines.families.recipe import Lesson
from csassist.pipelines.lease import Lease
from csassist.pipelines.record import Record
from csassist.pipelines.report import curve, find_suspects
from csassist.pipelines.verdict import judge

logger = logging.getLogger(__name__)


def run_queued(training_id: int) -> None:
    """For a worker. A job that is delivered again finds its training claimed, and does nothing."""
    if training := actions.claim_training(training_id):
        try:
            _run(training, silently, quick=training.is_quick)
        except Refused as refusal:
            logger.info("The %s was refused: %s", training, refusal)


def train_here(family: str, *, quick: bool = False, progress: Progress = silently) -> list[ModelVersion]:
    """Train in this process, once any training that another is running has ended or died."""
    while (training := actions.start_training_here(family)) is None:
        progress("Waiting for the training that is under way", 0)
        time.sleep(1)
    return _run(training, progress, quick=quick)


def _run(training: Training, watcher: Progress, *, quick: bool) -> list[ModelVersion]:
    try:
        with Lease(training.pk, watcher) as lease:
            lease.progress("Gathering what to learn from", 0)
            lessons = islice(recipe_for(training.family).learn(lease.progress), 1 if quick else None)
            versions = [_add_version(training, lesson, lease) for lesson in lessons]
    except BaseException as error:
        actions.end_training(training.pk, error=_in_plain_words(error))
        raise
    actions.end_training(training.pk)
    prune_archives(training.family)
    return versions


def _add_version(training: Training, lesson: Lesson[Any, Any], lease: Lease) -> ModelVersion:
    lease.progress("Comparing and storing the new version", lease.done)
    recipe, trained = recipe_for(training.family), lesson.trained
    record = Record.of(lesson, recipe)
    verdict = judge(training.family, lesson.rows, record)
    is_text = training.family in PRECISION_FIELDS
    suspects = list(find_suspects(training.family, lesson)) if is_text else []
    version = ModelVersion(
        family=training.family,
        rows=len(lesson.rows),
        figures=recipe.figures(trained.answers, lesson.held_truth),
        report=report(trained.answers, lesson.held_truth),
        curve=curve(lesson) if is_text else {},
        settings=trained.settings,
        verdict=verdict.reason,
        archive=archives.store(training.family, trained.model, record),
    )
    try:
        return actions.add_version(training.pk, version, serve=verdict.serve, suspects=suspects)
    except actions.LeaseLost:
        archives.discard(version.archive)
        raise


def _in_plain_words(error: BaseException) -> str:
    if isinstance(error, Refused):
        return str(error)
    if isinstance(error, KeyboardInterrupt | SystemExit):
        return "The training was stopped before it finished."
    return f"The training failed with {type(error).__name__}: {error}"
