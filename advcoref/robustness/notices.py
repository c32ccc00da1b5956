"""The scorer's notices during a stress test, where many answers of several resolvers are scored."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

from ..scoring import alignment


@contextmanager
def scoring_notices(source: str, seen: set[str]) -> Iterator[None]:
    """In the block, a notice begins with `source`. One whose kind is in `seen` is dropped, or else added."""

    def is_new(record: logging.LogRecord) -> bool:
        message = record.getMessage()
        kind = re.split(r"\d", message)[0]  # counts and places differ from test to test
        if kind in seen:
            return False
        seen.add(kind)
        record.msg, record.args = "%s. %s", (source, message)
        return True

    alignment.log.addFilter(is_new)
    try:
        yield
    finally:
        alignment.log.removeFilter(is_new)
