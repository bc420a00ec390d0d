"""What the request in hand works with."""

from flask import current_app

from puzzlemill.client.connection import Client
from puzzlemill.client.queue_runner import QueueRunner


def runner() -> QueueRunner:
    found: QueueRunner = current_app.config["RUNNER"]
    return found


def client() -> Client:
    return runner().client
