"""Writes a history with the real django-simple-history. The argument is before or after the case's moment."""

import os
import sys
from contextlib import AbstractContextManager
from datetime import datetime, time, timedelta, timezone
from unittest import mock

import django
from django.conf import settings
from psycopg2.extensions import parse_dsn

dsn = parse_dsn(os.environ["DATABASE_URL"])
settings.configure(
    INSTALLED_APPS=["django.contrib.contenttypes", "django.contrib.auth", "simple_history", "__main__"],
    DATABASES={"default": {"ENGINE": "django.db.backends.postgresql", "NAME": dsn.pop("dbname"), "OPTIONS": dsn}},
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    USE_TZ=True,
)
django.setup()

# Django's models can be imported only once it is set up.
# ruff: noqa: E402
from django.contrib.postgres.fields import ArrayField
from django.core.management import call_command
from django.db import connection, models
from simple_history.models import HistoricalRecords


class Order(models.Model):
    code = models.TextField()
    tags = ArrayField(models.TextField(), null=True)
    extra = models.JSONField(null=True)
    opens = models.TimeField(null=True)
    lasts = models.DurationField(null=True)
    modified = models.DateTimeField(auto_now=True)
    history = HistoricalRecords(table_name="shop_historicalorder")

    class Meta:
        db_table = "shop_order"


def on(month: int, day: int) -> AbstractContextManager[object]:
    return mock.patch("django.utils.timezone.now", return_value=datetime(2024, month, day, tzinfo=timezone.utc))


if sys.argv[1] == "before":
    call_command("migrate", verbosity=0)
    with connection.schema_editor() as editor:
        editor.create_model(Order)
        editor.create_model(Order.history.model)
    with on(1, 1):
        Order.objects.bulk_create([Order(id=99, code="imported")])
        for extra in ["1e3", "[1]", 12, {":k": 1}]:
            Order.objects.create(code="1e3", tags=["a,b", "{c}"], extra=extra, opens=time(9, 30), lasts=timedelta(days=1, seconds=5))
    with on(2, 15):
        Order.objects.get(id=99).save()
else:
    with on(3, 2):
        for order in Order.objects.all():
            order.code, order.tags, order.extra, order.opens, order.lasts = "x", [], {}, None, None
            order.save()
        Order.objects.get(id=2).delete()
        Order.objects.create(code="new")
