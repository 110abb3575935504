"""What the models page shows."""

from dataclasses import dataclass

from csassist.models import Family, ModelVersion, Training


@dataclass(frozen=True)
class FamilyState:
    family: Family
    versions: list[ModelVersion]
    training: Training | None
    """The latest, whether or not it has finished."""

    @property
    def is_training(self) -> bool:
        return bool(self.training and self.training.state in Training.UNFINISHED)


def overview() -> list[FamilyState]:
    versions = list(ModelVersion.objects.all())
    return [
        FamilyState(
            family,
            [version for version in versions if version.family == family],
            Training.objects.filter(family=family).last(),
        )
        for family in Family
    ]


def families_in_service() -> set[str]:
    return set(ModelVersion.objects.filter(in_service=True).values_list("family", flat=True))
