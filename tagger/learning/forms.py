"""A form for each recipe, made from the settings that it declares."""

from dataclasses import Field, fields
from typing import Any

from django import forms
from django.utils.translation import gettext, gettext_lazy

from mlcore import recipes
from tagger.learning.models import Learning
from tagger.learning.service import MOST_SEED, SERVER_PATHS


class ScheduleForm(forms.ModelForm):
    class Meta:
        model = Learning
        fields = ["schedule"]


class TrainingForm(forms.Form):
    seed = forms.IntegerField(label=gettext_lazy("Random seed"), initial=0, min_value=0, max_value=MOST_SEED)

    def __init__(self, recipe: str, chosen: dict[str, Any], data: Any = None, *, superuser: bool) -> None:
        """`chosen` are the settings that the bank has changed. Those that this user may not set stay as they are."""
        super().__init__(data)
        usual, self.chosen = recipes.RECIPES[recipe].settings, chosen
        for setting in fields(usual):
            if superuser or setting.name not in SERVER_PATHS:
                self.fields[setting.name] = _form_field(setting, chosen.get(setting.name, getattr(usual, setting.name)))

    def settings(self) -> dict[str, Any]:
        return self.chosen | {name: value for name, value in self.cleaned_data.items() if name != "seed"}


def _form_field(setting: Field[Any], value: Any) -> forms.Field:
    common = {"label": gettext(setting.metadata["help"]), "help_text": setting.name, "initial": value}
    if choices := setting.metadata.get("choices"):
        return forms.ChoiceField(choices=[(choice, choice) for choice in choices], **common)
    if isinstance(value, bool):
        return forms.BooleanField(required=False, **common)
    if isinstance(value, str):
        return forms.CharField(required=False, **common)
    least, most = setting.metadata.get("between", (None, None))
    number = forms.IntegerField if isinstance(value, int) else forms.FloatField
    return number(min_value=least, max_value=most, **common)
