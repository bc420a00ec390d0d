"""What the Linux kernel refuses an entrant: Landlock guards files and signals, and seccomp the other system calls."""

import ctypes
import errno
import fcntl
import os
import resource
import shutil
import signal
import socket
import stat
import struct
import sys
import termios
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile

import py_landlock as landlock
import pyseccomp as seccomp
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs
from py_landlock.prctl import set_no_new_privs

from puzzlemill.plugins.entrants.languages import TOOLS

_LANDLOCK_VERSION = 6
"""The first that keeps signals in. It came with Linux 6.12."""
_SOFTWARE = ("bin", "lib", "lib32", "lib64", "libexec", "include", "conf", "pyvenv.cfg", "*-linux-*")
"""What may be read of a folder that software is installed in, such as /usr or a virtual environment."""
_SYSTEM = """
    usr/share nix/store etc/ld.so.cache etc/java* etc/localtime etc/passwd etc/group etc/nsswitch.conf
    dev/zero dev/random dev/urandom proc/cpuinfo proc/meminfo proc/stat sys/devices/system/cpu
"""
_READ_FILE = AccessFs.READ_FILE | AccessFs.EXECUTE
_READ = _READ_FILE | AccessFs.READ_DIR
_WRITE_FILE = AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
_CREATE = AccessFs.MAKE_REG | AccessFs.MAKE_DIR | AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR | AccessFs.REFER

_ALLOWED_CALLS = """
    read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek sendfile copy_file_range
    open openat creat close close_range dup dup2 dup3 pipe pipe2 fcntl flock fsync fdatasync truncate ftruncate
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat fadvise64
    getdents getdents64 getcwd chdir fchdir rename renameat renameat2 unlink unlinkat rmdir
    brk mmap munmap mremap mprotect madvise msync mincore membarrier mbind get_mempolicy
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom sendmsg recvmsg shutdown getsockname getsockopt
    execve exit exit_group wait4 waitid kill tkill tgkill arch_prctl set_tid_address set_robust_list rseq futex
    rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack pause
    restart_syscall alarm getitimer setitimer nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time
    timer_create timer_settime timer_gettime timer_delete times getrusage getrlimit setrlimit getpriority
    getpid getppid gettid getpgrp getpgid getsid getuid geteuid getgid getegid getresuid getresgid getgroups
    uname sysinfo getrandom getcpu sched_yield sched_getaffinity sched_getparam sched_getscheduler
    sched_get_priority_min sched_get_priority_max
"""
"""All others fail, such as socket, chmod, setsid, and whatever later kernels add. Landlock checks the paths."""
_HARMLESS_IOCTLS = (termios.TCGETS, termios.FIONREAD, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX)
_PR_SET_NAME, _PR_GET_NAME = 15, 16
_SET_FILTER, _WITH_LISTENER, _WAIT_FOR_ANSWER, _CONTINUE = 1, 8, 32, 1
_RECEIVE_REQUEST, _SEND_ANSWER, _REQUEST_BYTES = 0xC0502100, 0xC0182101, 80
_CAPABILITIES_VERSION = 0x20080522
_libc = ctypes.CDLL(None, use_errno=True)


def prepare() -> None:
    """Do the slow part of `confine` once, for all processes that are forked later. Raises if it can't work here."""
    if landlock.get_abi_version() < _LANDLOCK_VERSION:
        raise OSError("this kernel's Landlock is too old")
    _system_paths()
    _call_filter()


def confine(writable: Path, readable: Path, hidden: Iterable[str], largest_file: int) -> int:
    """Restrict this process, which has one thread, and all that it starts. It can never be undone.

    The system's software stays readable, but for paths that begin like a `hidden` one. Each new process or thread then
    waits until someone calls `answer` on the descriptor that is returned.
    """
    resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    set_no_new_privs()
    own = [(str(writable), _READ | _WRITE_FILE | _CREATE), (str(readable), _READ), (os.devnull, _WRITE_FILE)]
    _restrict_paths([*own, ("/proc/self", _READ), *_readable(_system_paths(), tuple(hidden))])
    _checked(_libc.capset(struct.pack("Ii", _CAPABILITIES_VERSION, 0), bytes(24)))  # Root gives up its privileges.
    code = ctypes.create_string_buffer(_call_filter(), len(_call_filter()))
    program = struct.pack("HP", len(code) // 8, ctypes.addressof(code))
    number = seccomp.resolve_syscall(seccomp.Arch.NATIVE, "seccomp")
    return _checked(_libc.syscall(number, _SET_FILTER, _WITH_LISTENER | _WAIT_FOR_ANSWER, program))


def answer(listener: int, *, allow: bool) -> None:
    """Let a waiting process or thread start, or refuse it. Raises `OSError` if the one that asked has ended."""
    request = bytearray(_REQUEST_BYTES)
    fcntl.ioctl(listener, _RECEIVE_REQUEST, request)
    verdict = struct.pack("qiI", 0, 0, _CONTINUE) if allow else struct.pack("qiI", 0, -errno.EAGAIN, 0)
    fcntl.ioctl(listener, _SEND_ANSWER, request[:8] + verdict)


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


@cache
def _system_paths() -> list[str]:
    tools = [Path(found).resolve().parent.parent for found in map(shutil.which, TOOLS) if found]
    prefixes = {*map(Path, ("/", "/usr", "/usr/local", sys.prefix, sys.base_prefix)), *tools}
    paths = [path for prefix in prefixes for pattern in _SOFTWARE for path in prefix.glob(pattern)]
    paths += [path for pattern in _SYSTEM.split() for path in Path("/").glob(pattern)]
    paths += [path for path in map(Path, sys.path) if path.name in ("site-packages", "dist-packages")]
    real = {path.resolve() for path in paths if path.exists()}
    return [str(path) for path in real if real.isdisjoint(path.parents)]


def _readable(paths: Iterable[str], hidden: tuple[str, ...]) -> Iterator[tuple[str, AccessFs]]:
    """Landlock can only grant. So a folder that holds something hidden is granted entry by entry."""
    for path in paths:
        if inside := tuple(each for each in hidden if each.startswith(f"{path}/")):
            yield path, AccessFs.READ_DIR  # Python lists a folder to import from it.
            entries = [each.path for each in os.scandir(path) if not each.is_symlink()]
            yield from _readable((each for each in entries if not f"{each}/".startswith(inside)), inside)
        else:
            yield path, _READ


def _restrict_paths(rules: Iterable[tuple[str, AccessFs]]) -> None:
    everything = get_supported_fs(landlock.ABIVersion(_LANDLOCK_VERSION))
    ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled_access_fs=everything, scoped=landlock.Scope.SIGNAL))
    for path, access in rules:
        target = os.open(path, os.O_PATH)
        allowed = _READ_FILE if access is _READ and not stat.S_ISDIR(os.fstat(target).st_mode) else access
        landlock.add_rule(ruleset, landlock.PathBeneathAttr(allowed_access=allowed, parent_fd=target))
        os.close(target)
    landlock.restrict_self(ruleset, None)
    os.close(ruleset)


@cache
def _call_filter() -> bytes:
    def having(argument: int, bits: int, value: int) -> seccomp.Arg:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, bits, value)

    def equal(argument: int, value: int) -> seccomp.Arg:
        return having(argument, 0xFFFF_FFFF, value)

    calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    for name in _ALLOWED_CALLS.split():
        calls.add_rule(seccomp.ALLOW, name)
    for name, condition in [
        *(("ioctl", equal(1, request)) for request in _HARMLESS_IOCTLS),
        *(("rt_sigaction", equal(0, number)) for number in range(1, signal.NSIG) if number != signal.SIGCHLD),
        *(("prctl", equal(0, option)) for option in (_PR_SET_NAME, _PR_GET_NAME)),
        *((name, equal(0, 0)) for name in ("prlimit64", "sched_setaffinity")),  # Of itself only.
        ("socketpair", having(1, 0xF, socket.SOCK_STREAM)),  # A pair for datagrams could send to any socket.
        ("mkdir", having(1, stat.S_IRWXU, stat.S_IRWXU)),  # We must be able to measure and remove its folders.
        ("mkdirat", having(2, stat.S_IRWXU, stat.S_IRWXU)),
    ]:
        calls.add_rule(seccomp.ALLOW, name, condition)
    # The kernel forgets the CPU time of a child whose parent ignores SIGCHLD. So a new action for it is not set.
    calls.add_rule(seccomp.ALLOW, "rt_sigaction", equal(0, signal.SIGCHLD), seccomp.Arg(1, seccomp.EQ, 0))
    calls.add_rule(seccomp.ERRNO(0), "rt_sigaction", equal(0, signal.SIGCHLD), seccomp.Arg(1, seccomp.NE, 0))
    # A clone may not make a namespace, or a sibling, which would be no descendant.
    calls.add_rule(seccomp.NOTIFY, "clone", having(0, 0x7E02_8000, 0))
    calls.add_rule(seccomp.NOTIFY, "fork")
    calls.add_rule(seccomp.NOTIFY, "vfork")
    calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # The C library then uses clone.
    with TemporaryFile() as file:
        calls.export_bpf(file)
        file.seek(0)
        return file.read()
