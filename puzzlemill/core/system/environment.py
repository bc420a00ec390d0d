"""The environment variables that users' code gets. No name tells a secret, so only those listed here are passed."""

import os
from fnmatch import fnmatchcase

_PASSED = (
    *("PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "TZ", "TMPDIR", "TEMP", "TMP", "LANG", "LANGUAGE"),
    *("LC_ALL", "LC_CTYPE", "LC_COLLATE", "LC_MESSAGES", "LC_NUMERIC", "LC_TIME", "XDG_*_HOME", "PUZZLEMILL_CACHE_DIR"),
    *("PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE", "PYTHONUTF8", "PYTHONIOENCODING"),
    *("PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX", "PYTHONWARNINGS", "VIRTUAL_ENV", "CONDA_PREFIX", "NUMBA_*"),
    *("LD_LIBRARY_PATH", "DYLD_*_PATH", "LIBRARY_PATH", "CPATH", "CC", "CXX", "SDKROOT", "JAVA_HOME", "CLASSPATH"),
    *("*_NUM_THREADS", "CUDA_VISIBLE_DEVICES", "SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"),
    "SLURM_STEP_TASKS_PER_NODE",
)
_SERVICE_SECRETS = ("PUZZLEMILL_DATABASE_URL", "PUZZLEMILL_BROKER_URL", "PUZZLEMILL_TOKEN", "*PASSWORD")
_withheld: dict[str, str] = {}


def withhold_secrets() -> None:
    """Take the services' secrets out of `os.environ`, because a command loads users' families in its own process."""
    for name in os.environ.keys() - _named_to_pass():
        if any(fnmatchcase(name, pattern) for pattern in _SERVICE_SECRETS):
            _withheld[name] = os.environ.pop(name)
            if name.startswith("PG"):
                os.putenv(name, _withheld[name])  # libpq reads the C library's environment, and not `os.environ`.


def secret(name: str) -> str:
    """The variable, whether or not it has been withheld. Empty if it is not set."""
    return os.environ.get(name) or _withheld.get(name, "")


def without_secrets(*, for_entrants: bool = False) -> dict[str, str]:
    """The variables that say where programs and libraries are, and for your own code those in `PUZZLEMILL_PASS_ENV`."""
    named = [] if for_entrants else _named_to_pass()
    return {
        name: value
        for name, value in os.environ.items()
        if name in named or any(fnmatchcase(name, pattern) for pattern in _PASSED)
    }


def _named_to_pass() -> list[str]:
    return os.environ.get("PUZZLEMILL_PASS_ENV", "").replace(",", " ").split()
