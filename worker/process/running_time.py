"""The clock of a solver process, which stands still while the process is suspended."""

import signal
import threading
import time

_GAP_SECONDS = 0.02
"""After this long without a reading, the clock asks whether the process was suspended."""


class RunningTime:
    """SIGCONT must be blocked, so that it stays pending and shows that there was a suspension."""

    def __init__(self) -> None:
        self._read_at, self._cpu_then, self._suspended = time.perf_counter(), time.process_time(), 0.0
        self._reading = threading.Lock()

    def __call__(self) -> float:
        moment = time.perf_counter()
        if moment - self._read_at <= _GAP_SECONDS:
            return moment - self._suspended
        if not self._reading.acquire(blocking=False):  # By another thread, or by the code that a signal interrupted.
            return self._read_at - self._suspended
        try:
            return self._read_after_gap(moment)
        finally:
            self._reading.release()

    def _read_after_gap(self, moment: float) -> float:
        continued = signal.SIGCONT in signal.sigpending() and signal.sigwait([signal.SIGCONT])
        cpu = time.process_time()
        if continued:
            moment = time.perf_counter()  # The suspension may have come after the first reading.
            self._suspended += max(0.0, moment - self._read_at - (cpu - self._cpu_then))
        self._read_at, self._cpu_then = moment, cpu
        return moment - self._suspended


running_time = RunningTime()
