# SPDX-License-Identifier: GPL-2.0-only
"""Calls getpgid() while a word that a walk depends on is wrong; first, while none is."""

import ctypes
import os
import sys

CODE, PREVIOUS = (32, 48) if sys.version_info < (3, 12) else (0, 8)
KERNEL = 0xFFFF800000001000


def word(address):
    return ctypes.c_uint64.from_address(address)


def call(number, place, value):
    right = place.value
    place.value = value
    os.getpgid(number)
    place.value = right


def victim(number, choose):
    frame = word(id(sys._getframe()) + 24).value
    place, value = choose(frame, id(victim.__code__))
    call(number, word(place), value)


def main():
    text = "no code object" * 40
    for choose in (
        lambda frame, code: (frame + CODE, code),
        lambda frame, code: (frame + PREVIOUS, frame),
        lambda frame, code: (frame + PREVIOUS, KERNEL),
        lambda frame, code: (frame + PREVIOUS, 0),
        lambda frame, code: (frame + CODE, 0),
        lambda frame, code: (frame + CODE, id(text)),
    ):
        victim(os.getpid(), choose)


main()
