import logging

from advcoref.core import heartbeat


def test_a_line_comes_now_and_then_with_the_time_left(monkeypatch, caplog):
    clock = iter([0, 10, 40, 50, 80])
    monkeypatch.setattr(heartbeat, "time", type("Clock", (), {"monotonic": clock.__next__}))
    beat = heartbeat.Heartbeat("Resolving")
    with caplog.at_level(logging.INFO, "advcoref"):
        for done in (1, 4, 5, 8):
            beat(done, 10)
    assert caplog.messages == ["Resolving: 40%, about 0:01:00 left.", "Resolving: 80%, about 0:00:20 left."]
