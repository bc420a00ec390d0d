"""Two hosts, as network namespaces that are joined to each other and to nothing else."""

import os
import secrets
import subprocess
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from tests.support.services import MissingService, program


class Host(NamedTuple):
    address: str
    prefix: list[str]
    """What a command needs before it to run there."""


@contextmanager
def two_hosts():
    ip, names = program("ip", "/usr/sbin"), [f"puzzlemill-{secrets.token_hex(4)}" for _ in range(2)]
    # `ip netns exec` would also hide the control groups, without which Slurm does not start.
    hosts = [Host(f"192.0.2.{n}", [program("nsenter"), f"--net=/run/netns/{name}"]) for n, name in enumerate(names, 1)]
    with ExitStack() as cleanup:
        for name in names:
            if os.geteuid() or subprocess.run([ip, "netns", "add", name], check=False).returncode:
                raise MissingService("only root can make a network namespace, and not in every container")
            cleanup.callback(subprocess.run, [ip, "netns", "delete", name], check=True)
        cable = f"link add wire type veth peer name wire netns {names[1]}"
        subprocess.run([ip, "-netns", names[0], *cable.split()], check=True)
        for name, host in zip(names, hosts, strict=True):
            steps = f"address add {host.address}/24 dev wire\nlink set wire up\nlink set lo up\n"
            subprocess.run([ip, "-netns", name, "-batch", "-"], input=steps, text=True, check=True)
        yield hosts
