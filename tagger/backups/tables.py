"""Any model's rows to and from plain JSON values, the same on SQLite and PostgreSQL."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import orjson
from django.apps.registry import Apps
from django.db import DEFAULT_DB_ALIAS, connection, connections, models
from django.db.models.functions import Cast

from questionbank.batches import insert_rows

Table = type[models.Model]
_CONVERTED = (models.DateField, models.TimeField, models.UUIDField, models.DecimalField)


def tables_of(apps: Apps) -> dict[str, Table]:
    found = apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in found if model._meta.managed and not model._meta.proxy}


def fields_of(table: Table) -> dict[str, models.Field]:
    return {str(field.column): field for field in table._meta.concrete_fields if not field.generated}


def lines(table: Table) -> Iterator[bytes]:
    """JSON columns travel as their text, which keeps SQL's NULL apart from JSON's."""
    columns = [
        Cast(field.attname, models.TextField()) if isinstance(field, models.JSONField) else field.attname
        for field in fields_of(table).values()
    ]
    for row in table._base_manager.order_by("pk").values_list(*columns).iterator(chunk_size=500):
        yield orjson.dumps(row, default=_text, option=orjson.OPT_APPEND_NEWLINE)


def _text(value: object) -> str:
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def insert(table: Table, columns: Sequence[str], some_lines: Iterable[bytes]) -> None:
    fields, rows = fields_of(table), [orjson.loads(line) for line in some_lines]
    for place, column in enumerate(columns):
        if convert := _converter(fields[column]):
            for row in rows:
                if row[place] is not None:
                    row[place] = convert(row[place])
    insert_rows(table, columns, rows)


def _converter(field: models.Field) -> Callable[[Any], Any] | None:
    if isinstance(field, models.ForeignKey):
        return _converter(field.target_field)
    if isinstance(field, models.BinaryField):
        return b64decode
    if isinstance(field, _CONVERTED):
        database = connections[DEFAULT_DB_ALIAS]
        return lambda value: field.get_db_prep_save(field.to_python(value), database)
    return None


def last_id(table: Table) -> int | None:
    """The highest id ever given. Models cite points and questions by id, so a deleted one's must not come again."""
    if not (field := table._meta.auto_field):
        return None
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table._meta.db_table])
        else:
            sequence = "pg_get_serial_sequence(%s, %s)::regclass"
            cursor.execute(f"SELECT pg_sequence_last_value({sequence})", [table._meta.db_table, field.column])
        return cursor.fetchone()[0]


def set_last_id(table: Table, value: int) -> None:
    """Never backwards: PostgreSQL would not take that back if the restore failed."""
    name, value = table._meta.db_table, max(value, last_id(table) or 0)
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [name])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [name, value])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [name, table._meta.pk.column, value])
