import pytest

from fimbeam.transforms.core.errors import JobError
from fimbeam.transforms.storage import patience
from fimbeam.transforms.storage.base import Entry, PassingFault
from fimbeam.transforms.storage.patience import Patience, Patient
from tests.memory_store import MemoryStore


class Clock:
    now = 0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(patience, "time", clock := Clock())
    monkeypatch.setattr(Patience, "in_job", False)
    return clock


def down_until(clock, end, **fault):
    def request():
        if clock.now < end:
            raise PassingFault("s3://bucket/a", "HTTP 500", **fault)
        return "answer"

    return request


def test_two_minutes_of_faults_are_outlasted_with_one_line_about_it(clock, capsys):
    assert Patience()(down_until(clock, 120, was_answered=True)) == "answer"
    assert clock.now < 130 and capsys.readouterr().err == "Waiting for the store (HTTP 500) ...\n"


def test_a_store_that_stays_down_ends_the_job_and_is_not_waited_for_again_at_once(clock):
    patiently = Patience()
    for _ in range(3):
        with pytest.raises(JobError, match=r"failed on s3://bucket/a \(HTTP 500\).*resume"):
            patiently(down_until(clock, 1000, was_answered=True))
    assert 140 < clock.now <= 150


@pytest.mark.parametrize("known_by", ["an answer", "the launcher"])
def test_silence_is_waited_out_only_where_the_store_is_known_to_exist(clock, monkeypatch, known_by):
    patiently = Patience()
    with pytest.raises(JobError):
        patiently(down_until(clock, 60))
    assert clock.now <= 3
    patiently(lambda: None) if known_by == "an answer" else monkeypatch.setattr(Patience, "in_job", True)
    assert patiently(down_until(clock, 60)) == "answer"


def test_a_stated_wait_is_kept_unless_it_is_too_long(clock):
    assert Patience()(down_until(clock, 1, wait=290)) == "answer" and 290 < clock.now < 291
    with pytest.raises(JobError):
        Patience()(down_until(clock, 1000, wait=86_400))
    assert clock.now < 291


def test_a_listing_goes_on_where_it_broke_off(clock):
    entries = [Entry(f"s3://bucket/{name}", 0, "") for name in "abcde"]

    class Flaky(MemoryStore):
        def walk(self, prefix, after=""):
            yield from (rest := [entry for entry in entries if entry.path > after])[:2]
            if rest[2:]:
                raise PassingFault(prefix, "HTTP 500")

    assert list(Patient(Flaky()).walk("s3://bucket/")) == entries


def test_a_stated_wait_leaves_the_time_for_an_outage_whole(clock):
    limited, down = down_until(clock, 1, wait=290), down_until(clock, 350, was_answered=True)
    assert Patience()(lambda: limited() and down()) == "answer"
