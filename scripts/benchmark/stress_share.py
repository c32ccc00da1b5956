"""Our own CPU time in `advcoref stress`, as a share of the time that the resolvers would take.

python scripts/benchmark/stress_share.py [--words-per-second N] [options of `advcoref stress`]

The resolver is `rules`, whose time is measured and taken off. The words that it was asked about, at
the given speed, stand for a real resolver's time. Imports, reading, perturbing and every file count as ours.
"""

import argparse
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

from advcoref.resolvers import rules
from advcoref_cli.main import app

TARGET = 0.1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--words-per-second", type=float, default=330, help="the real resolver's speed")
    parser.add_argument("--resolvers", type=int, default=1, help="how many to compare")
    options, passed_on = parser.parse_known_args()
    resolve, words, theirs = rules.resolve_by_rule, 0, 0.0

    def timed(documents):
        nonlocal words, theirs
        started = time.process_time()
        answers = resolve(documents)
        theirs += time.process_time() - started
        words += sum(len(document.words) for document in documents)
        return answers

    rules.resolve_by_rule = timed
    with tempfile.TemporaryDirectory() as scratch, redirect_stdout(sys.stderr):
        names = [f"r{number}=rules" for number in range(options.resolvers)]
        app(["stress", *names, "--out", str(Path(scratch, "card")), *passed_on], standalone_mode=False)
    ours, real = time.process_time() - theirs, words / options.words_per_second
    print(f"Ours: {ours:.1f} s. The resolvers': {real:,.0f} s, for {words:,} words. Share: {ours / real:.1%}")
    sys.exit(ours / real > TARGET)


main()
