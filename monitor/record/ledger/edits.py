"""Write one version of a file as pieces of another, for a sheet that changes in several places.

A recipe is a series of steps. Each has three numbers (how many new bytes follow; where in the other
version a piece starts; its length) and then those bytes, which come before the piece.
"""

import struct

from monitor.text import common_start

_STEP = struct.Struct("<QQQ")
_ANCHOR = 48  # bytes that must agree for a piece to be worth a step
_REACH = 4096  # how far from the expected place an anchor is first looked for


def recipe(wanted: bytes, other: bytes) -> bytes:
    """How to make `wanted` from `other`, in time linear in their sizes."""
    steps, done, place, expected, misses = [], 0, 0, 0, 0
    while place + _ANCHOR <= len(wanted):
        anchor, reach = wanted[place : place + _ANCHOR], _REACH << misses
        start = other.find(anchor, expected, expected + place - done + reach)
        if start < 0:
            # Ever longer strides and a wider search get past new or deleted rows in a few tries.
            place, misses = place + (_ANCHOR << misses), misses + 1
            continue
        back = common_start(wanted[done:place][::-1], other[expected:start][::-1])
        length = back + _agreeing(wanted, place, other, start)
        place, start = place - back, start - back
        steps += [_STEP.pack(place - done, start, length), wanted[done:place]]
        done = place = place + length
        expected, misses = start + length, 0
    return b"".join([*steps, _STEP.pack(len(wanted) - done, 0, 0), wanted[done:]])


def _agreeing(first: bytes, i: int, second: bytes, j: int) -> int:
    """How many bytes agree from `first[i]` and `second[j]` on, copying few more than those."""
    size = 1024
    while (same := common_start(first[i : i + size], second[j : j + size])) == size:
        size *= 4
    return same


def rebuild(steps: bytes, other: bytearray) -> bytearray:
    """The version that a recipe describes."""
    made, place = bytearray(), 0
    while place < len(steps):
        new, start, length = _STEP.unpack_from(steps, place)
        place += _STEP.size + new
        made += steps[place - new : place]
        made += other[start : start + length]
    return made
