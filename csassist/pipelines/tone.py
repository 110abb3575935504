"""Finding angry mail for the live desk."""

import logging
from functools import lru_cache

from django.conf import settings

from csassist.ml.tone import ToneModel
from csassist.models import Case, Family, ModelVersion
from csassist.queries.datasets.texts import said_in

logger = logging.getLogger(__name__)


def angry_among(cases: list[Case]) -> set[int]:
    """By each customer's newest message. It borrows the mail model's encoder, so with no such model it finds none."""
    version = ModelVersion.objects.filter(family=Family.MAIL, in_service=True).first()
    if version is None:
        return set()
    said = said_in([case.pk for case in cases if case.is_active and not case.is_angry])
    try:
        verdicts = _model(settings.ENCODER or version.settings["encoder"]).predict(
            [each[-1].text for each in said.values()]
        )
    except Exception as error:  # Routing must go on.
        logger.warning("Could not judge the tone of new mail: %s", error)
        return set()
    return {case_id for case_id, is_angry in zip(said, verdicts, strict=True) if is_angry}


@lru_cache(maxsize=1)
def _model(encoder: str) -> ToneModel:
    from csassist.ml.text import Encoder

    return ToneModel.fit(Encoder.shared(encoder).encode)
