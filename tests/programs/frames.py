# SPDX-License-Identifier: GPL-2.0-only
"""usage: frames.py NOTES [SCENE...]

Calls getpgid() with a new number from many kinds of place, and writes into the
folder NOTES what the interpreter says its frames were at each call.
"""

import asyncio
import ctypes
import functools
import importlib
import itertools
import json
import os
import sys
import threading

FIRST = 1 << 23  # no process has such an id
numbers = itertools.count(FIRST)
notes = []


def chain(frame):
    frames = []
    while frame:
        code = frame.f_code
        file = os.path.basename(code.co_filename)
        frames.append(f"py::{code.co_qualname} ({file}:{frame.f_lineno})")
        frame = frame.f_back
    return frames


def note(frame):
    number = next(numbers)
    notes.append([number, chain(frame)])
    return number


def mark(*_):
    try:
        return os.getpgid(note(sys._getframe()))
    except ProcessLookupError:
        return 0


class Finder:
    def find_spec(self, *_):
        mark()


def imports():
    sys.meta_path.insert(0, Finder())
    for name in "argparse", "decimal", "email.parser", "unittest", "xml.dom.minidom":
        importlib.import_module(name)
    del sys.meta_path[0]


def inner():
    try:
        while True:
            yield mark()
    except ValueError:
        mark()


def outer():
    yield from inner()
    yield mark()


def generators():
    for _ in range(20):
        generator = outer()
        next(generator)
        generator.send(None)
        generator.throw(ValueError())
        sum(mark() for _ in range(2))


async def leaf():
    mark()
    await asyncio.sleep(0)
    mark()


async def branch():
    await leaf()
    await asyncio.gather(leaf(), leaf())


def coroutines():
    async def root():
        await asyncio.gather(*(branch() for _ in range(10)))

    asyncio.run(root())


def generated():
    """Each code object is freed before the next, which differs in only one way."""
    padding = " x = 1\n" * 30
    for i in range(90):
        name = f"a_long_name_{i:03}_of_a_function" if i % 3 == 0 else "f"
        file = ["<string>", f"<file {i:03}>", "/edited.py"][i % 3]
        gap = "\n" * (3 + i % 7)
        source = f"def {name}():\n{padding}{gap} mark()\n{padding}{name}()"
        for _ in range(2):
            scope = {"mark": mark}
            exec(compile(source, file, "exec"), scope)
            scope.clear()


class Thing:
    def __init__(self):
        mark()

    def __del__(self):
        mark()

    def größe(self):
        return self.大小()

    def 大小(self):
        return self.𠀀()

    def 𠀀(self):
        return mark()


def callbacks():
    compare = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(mark)
    ctypes.CDLL(None).qsort((ctypes.c_int * 8)(), 8, 4, compare)
    sorted(range(8), key=functools.lru_cache(lambda _: mark()))
    for _ in range(100):
        Thing().größe()


def descend(depth):
    return descend(depth - 1) if depth else mark()


def recursion():
    for depth in range(0, 200, 10):
        descend(depth)


def threads():
    for _ in range(3):
        workers = [threading.Thread(target=descend, args=(n,)) for n in range(5)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()


def save():
    with open(f"{sys.argv[1]}/{os.getpid()}", "w") as file:
        file.writelines(json.dumps([os.getpid(), *note]) + "\n" for note in notes)


def forks():
    """The children make other code at the same addresses, with the same versions."""
    for i in range(3):
        if not os.fork():
            notes.clear()
            exec(f"def child{i}(): mark()\nchild{i}()")
            save()
            os._exit(0)
        os.wait()


SCENES = imports, generators, coroutines, generated, callbacks, recursion, threads, forks
for scene in SCENES:
    if scene.__name__ in sys.argv[2:] or len(sys.argv) == 2:
        scene()
save()
