"""How many cores and how much memory there really are for runs."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def usable_cores() -> int:
    """What Slurm gave this task, or else those within this process's CPU affinity and its container's CPU quota."""
    from loky import cpu_count

    return _slurm_cores() or int(cpu_count())


def core_of(pid: int) -> int | None:
    """The core on which the process last ran. None if it has ended, or off Linux."""
    import psutil

    with suppress(psutil.Error, AttributeError):
        return psutil.Process(pid).cpu_num()
    return None


def move_to(core: int | None) -> None:
    """Go on running on that core, until the system sees a reason to move this process.

    A busy machine's cores differ in speed, and each process tends to stay on its own. So solvers that take turns in
    different processes hand the core on, or one would seem faster throughout a batch.
    """
    if core is not None and core in (allowed := os.sched_getaffinity(0)):
        os.sched_setaffinity(0, {core})
        os.sched_setaffinity(0, allowed)


_CGROUPS, _OWN_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_USABLE = 0.8
_LEAST = 64 << 20
_NO_LIMIT = 1 << 62


def fair_share(processes: int) -> int:
    """The bytes that each of this many solver processes may use at once, within any container's or job's limit."""
    return share_of(min([host_memory(), *_container_room(), *_slurm_memory()]), processes)


def host_memory() -> int:
    """The bytes that are available on this host, whatever container this process is in."""
    import psutil

    return int(psutil.virtual_memory().available)


def share_of(available: int, processes: int) -> int:
    return max(_LEAST, int(available * _USABLE / processes))


def _slurm(name: str) -> int:
    """The number with which Slurm's variable begins, as 4 of `4(x2),3`. It is 0 outside a job."""
    number = re.match(r"[0-9]+", os.environ.get(f"SLURM_{name}", ""))
    return int(number[0]) if number else 0


def _slurm_cores() -> int:
    """Under `srun`, the tasks on a node share what the job has there."""
    return _slurm("CPUS_PER_TASK") or _slurm("CPUS_ON_NODE") // (_slurm("STEP_TASKS_PER_NODE") or 1)


def _slurm_memory() -> list[int]:
    """Not every site enforces it by a control group. Slurm's 0 means all of the node's memory."""
    for_task = _slurm("MEM_PER_NODE") // (_slurm("STEP_TASKS_PER_NODE") or 1)
    return [megabytes << 20 for megabytes in (for_task, _slurm("MEM_PER_CPU") * _slurm_cores()) if megabytes]


def _container_room() -> list[int]:
    """The limit less the memory that can't be reclaimed, for each control group above this process."""
    room = []
    for group in _control_groups():
        for limit, used in (("memory.max", "anon"), ("memory.limit_in_bytes", "total_rss")):
            with suppress(OSError, ValueError, KeyError):
                if (most := int((group / limit).read_text())) < _NO_LIMIT:
                    figures = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
                    room.append(most - int(figures[used]))
    return room


def _control_groups() -> Iterator[Path]:
    """Version 1 has a tree for each controller, and version 2 one for all. A container sees its group as the root."""
    with suppress(OSError):
        for line in _OWN_GROUPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "memory" in controllers.split(","):
                own = Path(path.lstrip("/"))
                yield from (_CGROUPS / controllers / group for group in (own, *own.parents))
