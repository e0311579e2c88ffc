"""The long form of the random walk over the window. It needs no display, and ends with status 1 on any fault."""

import argparse
import faulthandler
import os
import sys
import time
from functools import partial

from desktopml.gui.app import SWITCH_SECONDS
from tests.gui.walk.walker import walk


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    # On a real display the walk would use the real clipboard.
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    faulthandler.enable()
    sys.setswitchinterval(SWITCH_SECONDS)
    started = time.monotonic()
    walker = walk(arguments.steps, arguments.seed, partial(print, flush=True))
    for name, count in sorted(walker.tally.items()):
        print(f"{count:6} {name}")
    print(f"{walker.taken:,} steps in {time.monotonic() - started:.0f} s, {len(walker.faults)} faults")
    return bool(walker.faults)


if __name__ == "__main__":
    sys.exit(main())
