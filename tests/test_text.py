"""Bytes to text."""

import codecs
import random

import chardet

from monitor.text import ENCODINGS, encoding_of


def test_the_encoding_is_the_one_that_chardet_s_public_function_finds():
    chance, found = random.Random(1), set()
    for _ in range(300):
        words = ["old", "new", "Übung", "é", "练习"][: chance.randint(2, 5)]
        rows = (f"p{i},{chance.choice(words)},{i}.5\n" for i in range(chance.randint(0, 9)))
        data = ("id,type,rt\n" + "".join(rows)).encode(chance.choice(sorted(ENCODINGS)), "replace")
        cut = data[: chance.randint(0, len(data))]
        data = chance.choice([data, data, cut, cut + bytes(40), chance.randbytes(60)])
        public = chardet.detect(data, include_encodings=ENCODINGS)["encoding"]
        expected = public and codecs.lookup(public).name.replace("ascii", "utf-8")
        assert encoding_of(data) == expected
        found.add(expected)
    assert found == {*ENCODINGS, None} - {"ascii"}
