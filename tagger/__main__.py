"""Any of the site's commands, after bringing the database up to date."""

import os
import sys

import django
from django.conf import settings
from django.core.management import call_command, execute_from_command_line, get_commands, load_command_class
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

WITHOUT_DATABASE = {"benchmark", "experiment", "help", "makemigrations", "migrate"}
FOR_DEVELOPERS = {"benchmark", "install", "lint", "test"}  # Django's own `test` would find nothing and say OK


def list_commands() -> None:
    django.setup()
    for name, app in sorted(get_commands().items()):
        if app.startswith("tagger") and (settings.IN_CHECKOUT or name not in FOR_DEVELOPERS):
            print(f"{name:13}{load_command_class(app, name).help.partition('. ')[0].rstrip('.')}")
    print(f"\nWith no command, it serves. `{settings.PROGRAM} help COMMAND` lists a command's options.")


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tagger.settings")
    words = sys.argv[1:]
    if words in (["-h"], ["--help"], ["help"]):
        return list_commands()
    if not words or words[0].startswith("-"):
        words = ["serve", *words]
    if words[0] in FOR_DEVELOPERS and not settings.IN_CHECKOUT:
        sys.exit(f"That needs a checkout of Knowpoint: run `./run {words[0]}` in one.")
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
