"""A form for each recipe, made from the settings that it declares."""

from dataclasses import Field, fields
from typing import Any

from django import forms
from django.utils.translation import gettext, gettext_lazy

from mlcore import recipes
from tagger.learning.models import Learning

# These name files on the server, which a bank's admin has no business reading.
SERVER_PATHS = {"vectors", "encoder"}
MOST_SEED = 2**31 - 1


class ScheduleForm(forms.ModelForm):
    class Meta:
        model = Learning
        fields = ["schedule"]


class TrainingForm(forms.Form):
    seed = forms.IntegerField(label=gettext_lazy("Random seed"), initial=0, min_value=0, max_value=MOST_SEED)

    def __init__(self, recipe: str, data: Any = None, *, superuser: bool) -> None:
        super().__init__(data)
        self.defaults = recipes.RECIPES[recipe].settings
        self.adjustable = [one for one in fields(self.defaults) if superuser or one.name not in SERVER_PATHS]
        for setting in self.adjustable:
            self.fields[setting.name] = _form_field(setting, getattr(self.defaults, setting.name))

    def changed_settings(self) -> dict[str, Any]:
        given = {one.name: self.cleaned_data[one.name] for one in self.adjustable}
        return {name: value for name, value in given.items() if value != getattr(self.defaults, name)}


def _form_field(setting: Field[Any], value: Any) -> forms.Field:
    common = {"label": gettext(setting.metadata["help"]), "help_text": setting.name, "initial": value}
    if choices := setting.metadata.get("choices"):
        return forms.TypedChoiceField(choices=[(choice, choice) for choice in choices], coerce=type(value), **common)
    if isinstance(value, bool):
        return forms.BooleanField(required=False, **common)
    if isinstance(value, str):
        return forms.CharField(required=False, **common)
    least, most = setting.metadata.get("between", (None, None))
    number = forms.IntegerField if isinstance(value, int) else forms.FloatField
    return number(min_value=least, max_value=most, **common)
