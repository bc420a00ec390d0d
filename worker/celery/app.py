"""The application for Celery's own tools: `celery -A puzzlemill.worker.celery.app inspect active`, or `flower`."""

import sys

from celery import signals

from puzzlemill.core.errors import UsageError
from puzzlemill.scheduler.broker import CeleryApp
from puzzlemill.scheduler.settings import Settings


def _refuse_to_work(**_: object) -> None:
    sys.exit("This application is for watching. Start a worker with: puzzlemill worker")


if not (_url := Settings.find().broker_url):
    raise UsageError("set PUZZLEMILL_CLUSTER or PUZZLEMILL_BROKER_URL as the workers have it")
app = CeleryApp(_url)
signals.celeryd_init.connect(_refuse_to_work)
