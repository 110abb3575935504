from django.db import models
from django.db.models.functions import Lower


class Named(models.Model):
    """Something people refer to by name, in any letter case."""

    name = models.CharField(max_length=200)

    class Meta:
        abstract = True
        ordering = [Lower("name")]
        constraints = [
            models.UniqueConstraint(
                Lower("name"), name="%(class)s_name_unique", violation_error_message="That name is already in use."
            )
        ]

    def __str__(self) -> str:
        return self.name
