"""A real Slurm with one node, on the loopback of a network namespace."""

import os
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tests.support.mill import signal_each
from tests.support.network import two_hosts
from tests.support.services import program, until

_SETTINGS = """
ClusterName=trial
SlurmctldHost={host}(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={folder}/munge.socket
SlurmUser=root
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MpiDefault=none
NodeName=n1 NodeHostname={host} NodeAddr=127.0.0.1 CPUs=8
PartitionName=main Nodes=n1 Default=YES State=UP
"""


@contextmanager
def slurm(environment, home):
    """Yields a function that runs a shell command on the login node, and returns what it printed."""
    munged, controller, node = (program(name, "/usr/sbin") for name in ("munged", "slurmctld", "slurmd"))
    with TemporaryDirectory() as folder, two_hosts() as (host, _), ExitStack() as cleanup:
        Path(folder, "spool").mkdir()
        Path(folder, "key").write_bytes(os.urandom(128))
        Path(folder, "slurm.conf").write_text(_SETTINGS.format(host=socket.gethostname().split(".")[0], folder=folder))
        environment = environment | {"SLURM_CONF": f"{folder}/slurm.conf"}

        def start(*command):
            process = subprocess.Popen([*host.prefix, *command], cwd=folder, env=environment)
            cleanup.callback(process.wait)
            cleanup.callback(process.kill)

        def shell(line):
            command = [*host.prefix, "sh", "-c", line]
            done = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True, check=False)
            assert done.returncode == 0, done.stderr
            return done.stdout + done.stderr

        cleanup.callback(_end_jobs, environment["SLURM_CONF"])
        files = {"socket": "munge.socket", "key-file": "key", "pid-file": "munge.pid", "seed-file": "seed"}
        start(munged, "--foreground", "--force", *(f"--{option}={folder}/{name}" for option, name in files.items()))
        until(Path(folder, "munge.socket").exists)
        start(controller, "-D")
        start(node, "-D", "-N", "n1")
        yield shell


def _end_jobs(settings):
    """Jobs outlive Slurm's daemons. Those of this Slurm are known by its settings' path."""
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("SLURM_CONF") == settings:
                signal_each([*process.children(recursive=True), process], signal.SIGKILL)
