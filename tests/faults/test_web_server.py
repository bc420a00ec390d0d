"""`serve` is stopped while its own pool has a run."""

import signal
from concurrent.futures import ThreadPoolExecutor

from tests.support.browser import BEARER, fetch, serving
from tests.support.mill import family_of
from tests.support.samples import ONE_MOVE, PLUGINS
from tests.support.services import until

STUCK_READER = """
import pathlib, time, puzzlemill

@puzzlemill.family("stuck")
class Stuck:
    legal_moves = apply = is_goal = lambda *_: None

    @classmethod
    def read(cls, text):
        if text == "stuck":
            pathlib.Path("reading").touch()
            time.sleep(1000)
        return []
"""


def test_own_pool_leaves_detached_batches_and_hands_back_its_run_when_stopped(local):
    detached = local.detach("--board", ONE_MOVE, "--solver", "bfs")
    server = serving(local, *PLUGINS)
    assert fetch(f"{server.url}/solve", {"text": ONE_MOVE, "solver": "gated"}, **BEARER)[0] == 303
    until(lambda: list(local.folder.glob("waiting-*")))
    assert f"puzzlemill wait {detached}" in fetch(f"{server.url}/batches/{detached}", **BEARER)[1]
    processes = family_of(server)
    server.send_signal(signal.SIGTERM)
    assert server.wait() == 0
    assert not any(process.is_running() for process in processes)
    assert local.count("status = 'queued'") == 2
    assert not local.records("workers")


def test_a_slow_request_does_not_keep_a_stopped_server_from_handing_back_its_run(local):
    server = serving(local, *PLUGINS, "--plugin", local.write("stuck.py", STUCK_READER))
    assert fetch(f"{server.url}/solve", {"text": ONE_MOVE, "solver": "gated"}, **BEARER)[0] == 303
    until(lambda: list(local.folder.glob("waiting-*")))
    with ThreadPoolExecutor() as threads:
        threads.submit(fetch, f"{server.url}/solve", {"text": "stuck", "family": "stuck"}, **BEARER)
        until((local.folder / "reading").exists)
        server.terminate()
        assert server.wait(60) == 0
    assert local.query("SELECT status, attempts FROM runs") == [("queued", 0)]
