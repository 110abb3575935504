"""What the models page shows."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from csassist.models import Drift, Family, ModelVersion, Site, Training

VERSIONS_SHOWN = 20


@dataclass(frozen=True)
class FamilyState:
    family: Family
    precision: int | None
    versions: list[ModelVersion]
    training: Training | None
    """The latest, whether or not it has finished."""

    @property
    def is_training(self) -> bool:
        return bool(self.training and self.training.state in Training.UNFINISHED)

    @property
    def rows(self) -> list[tuple[ModelVersion, dict[str, Any]]]:
        """The newest versions and any older that can serve, with their figures at the precision wanted now."""
        shown = [each for place, each in enumerate(self.versions) if place < VERSIONS_SHOWN or not each.is_pruned]
        return [(version, version.figures_at(self.precision)) for version in shown]

    @property
    def drift(self) -> Drift | None:
        return drifts().filter(version__family=self.family).first()


def overview() -> list[FamilyState]:
    site, versions = Site.get(), list(ModelVersion.objects.defer("report"))
    return [
        FamilyState(
            family,
            site.precision_of(family),
            [version for version in versions if version.family == family],
            Training.objects.filter(family=family).select_related("version").defer("version__report").last(),
        )
        for family in Family
    ]


def drifts() -> QuerySet[Drift]:
    """Only of versions in service, so a new one clears its family's."""
    return Drift.objects.filter(version__in_service=True).select_related("version").defer("version__report")


def families_in_service() -> set[str]:
    return set(ModelVersion.objects.filter(in_service=True).values_list("family", flat=True))
