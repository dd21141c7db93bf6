"""How many workers suit this machine, or the container in which this process runs."""

import math
import os

import proclimits

from fimbeam.transforms.core.settings import MIB

_WORKER_MEMORY = 1024 * MIB


def machine_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota = math.ceil(proclimits.get_cpu_limit() or cores)
    budget = proclimits.get_memory_budget()
    memory = budget.limit if budget else os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return max(1, min(cores, quota, memory // _WORKER_MEMORY))
