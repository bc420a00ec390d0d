"""How much memory there really is for runs."""

from contextlib import suppress
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")
_USABLE = 0.8
_LEAST = 64 << 20


def fair_share(processes: int) -> int:
    """The bytes that each of this many solver processes may use at once, within any container's limit."""
    import psutil

    available = min([psutil.virtual_memory().available, *_container_room()])
    return max(_LEAST, int(available * _USABLE / processes))


def _container_room() -> list[int]:
    """The limit less the memory that can't be reclaimed, for each control group above this process."""
    groups = [_CGROUPS, _CGROUPS / "memory"]
    with suppress(OSError, IndexError):
        own = _CGROUPS / Path("/proc/self/cgroup").read_text().split("0::/")[1].splitlines()[0]
        groups += [own, *own.parents]
    room = []
    for group in groups:
        for limit, used in (("memory.max", "anon"), ("memory.limit_in_bytes", "total_rss")):
            with suppress(OSError, ValueError, KeyError):
                figures = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
                room.append(int((group / limit).read_text()) - int(figures[used]))
    return room
