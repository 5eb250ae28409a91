"""How many threads to compute with. Even one too many slows all of them badly."""

import math
import os
from contextlib import suppress
from pathlib import Path

import psutil


def usable_cores(root: Path = Path("/")) -> int:
    """Physical cores, cut down to this process's affinity and its control groups' quotas."""
    physical: int = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else physical
    return max(1, math.floor(min(physical, allowed, *_quotas(root))))


def _quotas(root: Path) -> list[float]:
    top = root / "sys/fs/cgroup"
    groups = [top]
    with suppress(OSError, IndexError):
        own = Path((root / "proc/self/cgroup").read_text().split("0::/")[1].splitlines()[0])
        groups += [top / group for group in (own, *own.parents)]
    limits = [[group / "cpu.max"] for group in groups]
    limits.append([top / "cpu/cpu.cfs_quota_us", top / "cpu/cpu.cfs_period_us"])
    quotas = []
    for files in limits:
        with suppress(OSError, ValueError):  # No such file, or the quota is "max".
            quota, period = " ".join(file.read_text() for file in files).split()
            quotas.append(int(quota) / int(period))
    return [quota for quota in quotas if quota > 0]
