"""Any of the site's commands, after bringing the database up to date."""

import os
import sys

import django
from django.conf import settings
from django.core.management import call_command, execute_from_command_line
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

WITHOUT_DATABASE = {"benchmark", "experiment", "help", "makemigrations", "migrate"}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tagger.settings")
    words = sys.argv[1:]
    if words[:1] in (["-h"], ["--help"]):
        words = ["help"]
    elif not words or words[0].startswith("-"):
        words = ["serve", *words]
    if words[0] not in WITHOUT_DATABASE:
        django.setup()
        try:
            executor = MigrationExecutor(connection)
        except OperationalError as error:
            sys.exit(f"The database cannot be opened: {error}")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
    try:
        execute_from_command_line([settings.PROGRAM, *words])
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
