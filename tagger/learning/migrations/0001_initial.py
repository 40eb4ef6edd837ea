import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0001_initial"),
        ("questionbank", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Inheritance",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("last_question", models.BigIntegerField()),
                ("points", models.JSONField()),
                (
                    "bank",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="questionbank.bank"
                    ),
                ),
                (
                    "original",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="questionbank.bank"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ModelVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("refresh", models.PositiveIntegerField(default=0)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("recipe", models.CharField(max_length=40)),
                ("settings", models.JSONField(default=dict)),
                ("seed", models.PositiveIntegerField(default=0)),
                ("examples", models.PositiveIntegerField()),
                ("points", models.PositiveIntegerField()),
                ("seconds", models.FloatField()),
                ("folder", models.CharField(max_length=100)),
                ("figures", models.JSONField(default=dict)),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("guesses", "The bank had no model, so it guesses from the points' names."),
                            ("first", "It was the bank's first trained model."),
                            ("forced", "It was asked to go live without the check."),
                            ("no_rival", "The live model could not be read, so there was none to compare it with."),
                            ("no_worse", "It was no worse than the live model on questions that neither had seen."),
                            (
                                "same_recipe",
                                "It has the live model's recipe and today's tags, and showed no sign of being worse.",
                            ),
                            ("worse", "It was worse than the live model on questions that neither had seen."),
                            (
                                "unproven",
                                "Its recipe or settings are new, and there were too few new decisions to compare it on.",
                            ),
                            (
                                "fell",
                                "Its figures are well below the live model's. Check the tags that were changed lately.",
                            ),
                            ("overtaken", "Another model was put live while it was training."),
                        ],
                        default="",
                        max_length=20,
                    ),
                ),
                ("comparison", models.JSONField(default=dict)),
                ("went_live", models.DateTimeField(null=True)),
                ("rolled_back", models.BooleanField(default=False)),
                ("fault", models.TextField(default="")),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "bank",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="versions", to="questionbank.bank"
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="jobs.job"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Learning",
            fields=[
                (
                    "bank",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="questionbank.bank",
                    ),
                ),
                (
                    "schedule",
                    models.CharField(
                        choices=[
                            ("nightly", "Every night"),
                            ("hourly", "Every hour"),
                            ("weekly", "Every week"),
                            ("never", "Only when asked"),
                        ],
                        default="nightly",
                        max_length=10,
                        verbose_name="Retrain",
                    ),
                ),
                ("recipe", models.CharField(default="default", max_length=40)),
                ("settings", models.JSONField(default=dict)),
                ("refresh_due", models.BooleanField(default=True)),
                ("training_due", models.BooleanField(default=True)),
                ("last_training", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "live",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="learning.modelversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Doubt",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("point", models.BigIntegerField()),
                ("rival", models.BigIntegerField()),
                ("strength", models.FloatField()),
                (
                    "question",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="questionbank.question"
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="doubts", to="learning.modelversion"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Prediction",
            fields=[
                (
                    "question",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="questionbank.question",
                    ),
                ),
                ("revision", models.PositiveIntegerField()),
                ("content", models.JSONField()),
                (
                    "version",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="learning.modelversion",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="modelversion",
            constraint=models.UniqueConstraint(fields=("bank", "number", "refresh"), name="version_name"),
        ),
    ]
