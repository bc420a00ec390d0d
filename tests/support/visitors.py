"""The web page in this process, with no server."""

from puzzlemill.client.connection import Client
from puzzlemill.client.queue_runner import QueueRunner
from puzzlemill.dashboard.web.access import Access
from puzzlemill.dashboard.web.app import create_app
from puzzlemill.scheduler.settings import Settings
from tests.support.browser import BEARER, TOKEN


def stranger(database, **access):
    """Has not signed in. Its pages wait for their queries, however slow."""
    app = create_app(QueueRunner(Client(database, Settings())), Access(token=TOKEN, **access))
    app.config["PATIENCE"] = 600
    return app.test_client()


def visitor(database, **access):
    """Sends the token with every request."""
    client = stranger(database, **access)
    client.environ_base["HTTP_AUTHORIZATION"] = BEARER["Authorization"]
    return client
