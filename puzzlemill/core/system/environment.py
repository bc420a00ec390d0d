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


def without_secrets(*, for_entrants: bool = False) -> dict[str, str]:
    """The variables that say where programs and libraries are, and for your own code those in `PUZZLEMILL_PASS_ENV`."""
    named = [] if for_entrants else os.environ.get("PUZZLEMILL_PASS_ENV", "").replace(",", " ").split()
    return {
        name: value
        for name, value in os.environ.items()
        if name in named or any(fnmatchcase(name, pattern) for pattern in _PASSED)
    }
