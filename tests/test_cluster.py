import math
from functools import partial
from itertools import count, islice

import pytest

from seastate_core import InputError
from seastate_core.cluster import connect
from seastate_core.errors import require_one_of

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")


def listening(processes):
    sockets = [each for process in processes for each in process.net_connections("inet")]
    return {each.laddr for each in sockets if each.status == psutil.CONN_LISTEN}


def test_local_workers_listen_on_loopback_only_and_map_an_endless_job_in_order(monkeypatch):
    monkeypatch.setattr("seastate_core.cluster.threads", lambda: 1)
    monkeypatch.setattr("seastate_core.cluster.IN_FLIGHT", 5)
    this, items = psutil.Process(), count()
    before = listening([this, *this.children(recursive=True)])
    with connect("local") as cluster:
        assert list(islice(cluster.map(partial(math.pow, 2), items), 8)) == [2**power for power in range(8)]
        assert next(items) == 8 + 4
        with pytest.raises(InputError, match='"b" is not a letter'):
            list(cluster.map(partial(require_one_of, "a letter", known="a"), "ab"))
        assert {address.ip for address in listening([this, *this.children(recursive=True)]) - before} == {"127.0.0.1"}
