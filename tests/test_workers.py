import os
import time

import pytest

from seastate_core.compute import workers


def square_and_process(item):
    time.sleep(0.01)
    return item**2, os.getpid()


def until_shared(found):
    """Numbers, until some have come back from another process or that is long overdue."""
    for item in range(6000):
        if len(found) > 30 and len({process for _, process in found[:-20]}) > 1:
            return
        yield item


class DiesInAWorker:
    def __init__(self, mark):
        self.mark, self.home = mark, os.getpid()

    def __call__(self, item):
        if os.getpid() != self.home and item > 5:
            self.mark.touch()
            os._exit(1)
        return square_and_process(item)


def shared_map(function, items, count):
    with workers.Sharing(function, count) as sharing:
        yield from sharing.map(items)


@pytest.fixture(autouse=True)
def _no_wait(monkeypatch):
    monkeypatch.setattr(workers, "_SECONDS_ALONE", 0)


def test_a_long_job_is_shared_and_keeps_its_order():
    found = []
    for result in shared_map(square_and_process, until_shared(found), 1):
        found.append(result)
    assert [square for square, _ in found] == [item**2 for item in range(len(found))]
    (other,) = {process for _, process in found} - {os.getpid()}
    with pytest.raises(ProcessLookupError):
        os.kill(other, 0)


def test_the_work_of_a_worker_that_dies_is_done_here(tmp_path):
    def items():
        item, left = 0, 20
        while left and item < 6000:
            yield item
            item, left = item + 1, left - (tmp_path / "died").exists()

    found = [square for square, _ in shared_map(DiesInAWorker(tmp_path / "died"), items(), 1)]
    assert (tmp_path / "died").exists()
    assert found == [item**2 for item in range(len(found))]


def test_a_machine_that_allows_no_workers_does_the_work_alone(monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr("loky.ProcessPoolExecutor", refuse)
    assert list(shared_map(square_and_process, range(9), 1)) == [(item**2, os.getpid()) for item in range(9)]
