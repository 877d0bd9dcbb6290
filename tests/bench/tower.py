# SPDX-License-Identifier: GPL-2.0-only
"""usage: tower.py TURNS

Calls getppid() under 20 Python frames, most of them the standard library's, each
time that a line comes in. Prints the nanoseconds that the calls took.
"""

import logging
import os
import sys
import time
import traceback
import unittest


class Handler(logging.Handler):
    def emit(self, record):
        assert len(traceback.extract_stack()) == 20
        while sys.stdin.readline():
            began = time.monotonic_ns()
            for _ in range(int(sys.argv[1])):
                os.getppid()
            print(time.monotonic_ns() - began, flush=True)


class Tower(unittest.TestCase):
    def log_something(self):
        logging.getLogger().warning("something")

    def test_logging(self):
        logging.getLogger().addHandler(Handler())
        self.log_something()


def main():
    unittest.main(argv=["tower"], verbosity=0)


main()
