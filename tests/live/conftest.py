import pytest


@pytest.fixture(autouse=True)
def _brisk(monkeypatch):
    monkeypatch.setattr("seastate_core.live.streams.feeds.TICK", 0.02)
