"""A line of progress now and then, for long work whose output may be a log."""

import logging
import time
from datetime import timedelta

log = logging.getLogger(__name__)

SECONDS = 30


class Heartbeat:
    """Call it with the work done and the total, as often as you like."""

    def __init__(self, label: str):
        self.label = label
        self.started = self.logged = time.monotonic()

    def __call__(self, done: int, total: int) -> None:
        now = time.monotonic()
        if now - self.logged >= SECONDS and 0 < done < total:
            self.logged, left = now, timedelta(seconds=round((now - self.started) * (total - done) / done))
            log.info("%s: %d%%, about %s left.", self.label, 100 * done // total, left)
