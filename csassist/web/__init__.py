from django.urls import register_converter
from django.urls.converters import IntConverter


class Id(IntConverter):
    """Short enough for a database's integers."""

    regex = "[0-9]{1,18}"


register_converter(Id, "id")
