"""One question: its page, its editor and its pictures."""

from pathlib import PurePath

from django import forms
from django.contrib import messages
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from questionbank import limits
from questionbank.editing import add_question, edit_question
from questionbank.errors import Refused
from questionbank.formats.cells import cell_text
from questionbank.formats.checks import tidy
from questionbank.formats.html import convert_records
from questionbank.formats.record import Record, mention
from questionbank.models import Bank, Question
from tagger.accounts.access import BankRequest, bank_view
from tagger.accounts.models import Role
from tagger.banks.answers import number, showing_refusals
from tagger.banks.questions import COLUMN, tags_of

# SVG can hold scripts, so it is never shown in place.
SHOWN = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp", ".bmp": "bmp"}


def _question(bank: Bank, question_id: int) -> Question:
    return get_object_or_404(Question.objects.of(bank, archived=None), pk=question_id)


@bank_view(Role.TEACHER)
def question_page(request: BankRequest, bank: Bank, question_id: int) -> HttpResponse:
    question = _question(bank, question_id)
    context = {
        "question": question,
        "tags": tags_of(bank, [question.pk])[question.pk],
        "extra": [(name, cell_text(value)) for name, value in question.extra.items()],
        "earlier": question.earlier.select_related("replaced_by").order_by("-number")[:20],
    }
    return render(request, "banks/question.html", context)


def _posted(request: BankRequest, extra: dict[str, object]) -> Record:
    """Columns that were not changed keep their values, whatever their type."""
    post = request.POST
    typed = {name.removeprefix(COLUMN): str(post[name]).strip() for name in post if name.startswith(COLUMN)}
    changed = {name: text for name, text in typed.items() if text != _one_line(extra.get(name))}
    return Record(
        post.get("stem", ""),
        post.getlist("option"),
        post.get("answer", ""),
        post.get("solution", ""),
        extra=extra | changed,
    )


def _one_line(value: object) -> str:
    return " ".join(cell_text(value).splitlines()).strip()


def _add_picture(request: BankRequest, record: Record) -> None:
    if upload := request.FILES.get("picture"):
        extension = PurePath(upload.name or "").suffix.lower()
        try:
            if extension not in SHOWN or (upload.size or 0) > limits.IMAGE_BYTES:
                raise forms.ValidationError("")
            forms.ImageField().clean(upload)
        except forms.ValidationError:
            message = _("A picture must be a PNG, JPEG, GIF, WebP or BMP file of at most %(limit)d MB.")
            raise Refused(message % {"limit": limits.IMAGE_BYTES // limits.MEGABYTE}) from None
        record.stem += "\n" + mention(record.attach(upload.read(), extension))


@bank_view(Role.LEAD)
def edit(request: BankRequest, bank: Bank, question_id: int | None = None) -> HttpResponse:
    question = _question(bank, question_id) if question_id else None
    text: Question | Record = question or Record()
    if request.method == "POST":
        text = _posted(request, text.extra)
        with showing_refusals(request):
            record = _posted(request, question.extra if question else {})
            _add_picture(request, record)
            if question:
                seen = number(request.POST.get("revision"))
                edit_question(question=question, record=record, author=request.user, seen_revision=seen)
            else:
                question = add_question(bank=bank, record=record)
            messages.success(request, _("The question is saved."))
            return redirect("banks:question", bank.pk, question.pk)
    context = {
        "question": question,
        "revision": request.POST.get("revision", question.revision if question else ""),
        "text": text,
        "options": [*text.options, *[""] * (4 - len(text.options))],
        "columns": [(name, _one_line(text.extra.get(name))) for name in {**bank.columns, **text.extra}],
    }
    return render(request, "banks/edit_question.html", context)


@require_POST
@bank_view(Role.LEAD)
def preview(request: BankRequest, bank: Bank) -> HttpResponse:
    record = _posted(request, {})
    if record.size() <= limits.QUESTION_CHARS:
        convert_records([record])
    tidy(record)
    return render(request, "banks/_preview.html", {"text": record, "problems": record.stem and record.problems})


@bank_view(Role.TEACHER)
def image(request: BankRequest, bank: Bank, name: str) -> FileResponse:
    return image_response(bank, name)


def image_response(bank: Bank, name: str) -> FileResponse:
    found = get_object_or_404(bank.images, name=name.replace("\0", ""))
    kind = SHOWN.get(PurePath(name).suffix)
    content_type = f"image/{kind}" if kind else "application/octet-stream"
    response = FileResponse(found.file.open("rb"), as_attachment=not kind, filename=name, content_type=content_type)
    # Vary: Cookie, which the session adds, keeps it from whoever uses this browser next.
    response["Cache-Control"] = "private, max-age=3600"
    return response
