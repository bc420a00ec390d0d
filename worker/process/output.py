"""What a solver process prints, cut into the output of each run."""

import os
import select
from collections import deque

from puzzlemill.core.safe_text import storable
from puzzlemill.core.solving.limits import OUTPUT_BYTES
from puzzlemill.core.system import events

END_OF_RUN = b"\0\x1e end of run \x1e\0"
"""The solver process prints this after each run of users' code, before it sends the result."""
_PIPE_BYTES = 1 << 20
"""One read empties the pipe, so it never gets half of an `END_OF_RUN`."""
_MOST_RUNS = 1024


class Output:
    def __init__(self, pipe: int, *, shown: bool) -> None:
        """If `shown`, the user also sees the first of it at once."""
        self._pipe, self._room_to_show = pipe, OUTPUT_BYTES if shown else 0
        self._poller = select.poll()
        self._poller.register(pipe, select.POLLIN)
        self._ended: deque[bytes] = deque(maxlen=_MOST_RUNS)
        self._current = self._tail = b""

    @property
    def last_line(self) -> str:
        return self._tail.decode(errors="replace").strip().rpartition("\n")[2]

    def read(self) -> bool:
        """Take in what is waiting. Whether there was anything."""
        data = os.read(self._pipe, _PIPE_BYTES) if self._poller.poll(0) else b""
        for number, piece in enumerate(data.split(END_OF_RUN)):
            if number:
                self._ended.append(self._current)
                self._current = b""
            self._current += piece[: OUTPUT_BYTES - len(self._current)]
            self._tail = (self._tail + piece)[-400:]
            self._show(piece)
        return bool(data)

    def start_over(self) -> None:
        """What has been printed so far belongs to none of the runs that follow."""
        self.read()
        self._ended.clear()
        self._current = self._tail = b""

    def of_next_run(self) -> str:
        """Of the oldest run that has not been asked about. That is the one under way, if it is being killed."""
        if not self._ended:
            self.read()
        return storable((self._ended.popleft() if self._ended else self._current).decode(errors="replace"))[
            :OUTPUT_BYTES
        ]

    def stop(self) -> None:
        """The pipe is about to be closed."""
        self.read()
        self._poller.unregister(self._pipe)

    def _show(self, data: bytes) -> None:
        if self._room_to_show > 0:
            for line in filter(str.strip, data[: self._room_to_show].decode(errors="replace").splitlines()):
                events.notice(f"solver: {line}")
            self._room_to_show -= len(data)
            if self._room_to_show <= 0:
                events.notice("Further output is not shown. Each run keeps the start of its own, in details.output.")
