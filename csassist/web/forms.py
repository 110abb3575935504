"""How every form looks."""

from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting


class Renderer(TemplatesSetting):
    form_template_name = "parts/form.html"


class Checklist(forms.CheckboxSelectMultiple):
    """Check boxes, with a filter once they are many."""

    template_name = "parts/checklist.html"


class DateInput(forms.DateInput):
    input_type = "date"

    def __init__(self) -> None:
        super().__init__(format="%Y-%m-%d")


def lines(rows: int, **attributes: Any) -> forms.Textarea:
    return forms.Textarea({"rows": rows, **attributes})
