"""Joining a cluster that may not be up yet."""

import re
import time
from contextlib import closing

from puzzlemill.core.errors import ServiceError
from puzzlemill.core.system import events
from puzzlemill.models.db.cluster_file import ClusterFile
from puzzlemill.models.db.schema import open_database
from puzzlemill.scheduler.broker import Broker

_PAUSE_SECONDS = 1
_LASTING = re.compile("authentication failed|invalid username-password|certificate verify failed| has schema ")
"""Waiting doesn't mend these. The drivers give no codes for them."""


def wait_for_cluster(cluster: ClusterFile, seconds: float) -> bool:
    """Whether both of its servers answer within this time."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            with closing(Broker(cluster)) as broker:
                broker.check()
            open_database(cluster).close()
        except ServiceError as error:
            if _LASTING.search(str(error)):
                raise
            events.notice_once(f"Waiting for the cluster: {error}")
        else:
            return True
        if time.monotonic() > deadline:
            return False
        time.sleep(_PAUSE_SECONDS)
