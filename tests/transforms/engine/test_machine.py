from types import SimpleNamespace

import pytest

from fimbeam.transforms.engine.machine import machine_workers

GIB = 1 << 30


@pytest.mark.parametrize(
    ("quota", "memory", "workers"),
    [(None, None, 16), (2.5, None, 3), (0.1, None, 1), (None, 4 * GIB, 4), (8, GIB // 2, 1), (24, 99 * GIB, 16)],
)
def test_the_tightest_limit_decides(monkeypatch, quota, memory, workers):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.setattr("os.sysconf", {"SC_PAGE_SIZE": GIB, "SC_PHYS_PAGES": 128}.get)
    monkeypatch.setattr("proclimits.get_cpu_limit", lambda: quota)
    monkeypatch.setattr("proclimits.get_memory_budget", lambda: memory and SimpleNamespace(limit=memory))
    assert machine_workers() == workers
