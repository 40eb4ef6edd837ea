from django.apps import AppConfig


class QuestionBankConfig(AppConfig):
    name = "questionbank"
    default_auto_field = "django.db.models.BigAutoField"
