"""Where a file and its plan differ in words, in the columns that the plan tests by label.

Alone, nobody can tell whether `odl` is a slip or another condition, or whether a label that no row
has is rare or misspelt. The study compares each file with the others, so this only lists them.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce

import numpy as np

from monitor.numerals import label_key
from monitor.read.missing import Key
from monitor.score.near_misses import ANSWERS
from monitor.score.people import People
from monitor.score.reading import Absent, Word
from monitor.score.rules import items_of
from monitor.score.sheet import Sheet
from monitor.score.sources import Labelled
from monitor.score.step import LabelTest, Rows
from monitor.text import fold

_LONGEST, _MOST = 40, 50  # of the words kept from rows that do not matter, which may be free text


def _name(test: LabelTest) -> str:
    return ", ".join(test.source.columns)


def _absent(test: LabelTest, labelled: Labelled, sheet: Sheet) -> Iterator[Absent]:
    source = test.source
    present = set(map(source.key_of, {*labelled.written, *labelled.labels}))
    for label in test.labels:
        if source.key_of(label) not in present and not sheet.is_missing(label):
            listed = (item for text in labelled.written for item in items_of(text))
            if source.key_of(label) not in listed:
                yield Absent(_name(test), label)


class LabelIndex:
    """A plan's tests by label, for each pass over the rows, and all that it names in a column."""

    def __init__(
        self,
        tests: Mapping[int, Sequence[LabelTest]],
        formulas: Iterable[tuple[str, int]],
        exempt: Iterable[str],
        measured: Iterable[str],
        elsewhere: Iterable[tuple[str, str]],
    ) -> None:
        """`elsewhere` are columns, each with a label that the plan names for another purpose."""
        every = [(index, test) for index, own in tests.items() for test in own]
        every += [(i, test) for text, i in formulas for test in LabelTest.of_formulas([text])]
        self.written = tuple(dict.fromkeys(label for _, test in every for label in test.labels))
        self._named: dict[str, set[Key]] = {}
        self._tests: dict[int, dict[str, LabelTest]] = {index: {} for index in tests}
        self._measured, exempt = set(map(fold, measured)), set(map(fold, exempt))
        for index, test in every:
            name = fold(_name(test))
            named = self._named.setdefault(name, set())
            named.update(map(test.source.key_of, test.labels))
            # Whoever names one answer to a question of yes or no has thought of the other.
            named.update(*(pair for pair in ANSWERS if not named.isdisjoint(pair)))
            if name not in exempt:
                same = f"{name}: {test.source.pattern}, {test.source.labels}"
                other = self._tests[index].get(same, test)
                self._tests[index][same] = test._replace(
                    labels=tuple(dict.fromkeys([*other.labels, *test.labels])),
                    numbers=test.numbers or other.numbers,
                    blanks=test.blanks or other.blanks,
                )
        for column, label in elsewhere:
            self._named.get(fold(column), set()).add(label_key(label))

    def sought(self, column: str) -> set[str]:
        """The labels that the plan looks for in the column of this folded name."""
        tests = (test for own in self._tests.values() for test in own.values())
        return {label for test in tests if fold(_name(test)) == column for label in test.labels}

    def compare(
        self, passes: Mapping[int, Rows], people: People
    ) -> tuple[dict[int, tuple[Word, ...]], list[Absent]]:
        """Each participant's unnamed words, and the plan's labels that no row has."""
        found: dict[int, dict[tuple[str, Key], Word]] = {}
        absent: set[Absent] = set()
        for test, rows, labelled in self._in_file(passes):
            absent.update(_absent(test, labelled, rows.sheet))
            for owner, word in self._words(test, labelled, rows, people):
                own = found.setdefault(owner, {})
                if known := own.get(word.key):
                    own[word.key] = word if word.matters and not known.matters else known
                elif word.matters or len(own) < _MOST:
                    own[word.key] = word
        words = {
            owner: tuple(own[key] for key in sorted(own, key=repr)) for owner, own in found.items()
        }
        return words, sorted(absent)

    def _in_file(self, passes: Mapping[int, Rows]) -> Iterator[tuple[LabelTest, Rows, Labelled]]:
        """The tests of columns that are not in the roster, and do not hold a formula's numbers."""
        for index, rows in passes.items():
            for test in self._tests[index].values():
                formula = rows.sheet.derived.get(fold(_name(test)))
                worded = not formula or formula.root.is_label
                if worded and all(map(rows.sheet.has, test.source.columns)):
                    yield test, rows, test.source.read(rows.sheet, "condition")

    def _words(
        self, test: LabelTest, labelled: Labelled, rows: Rows, people: People
    ) -> Iterator[tuple[int, Word]]:
        sheet, column = rows.sheet, _name(test)
        name, source = fold(column), test.source
        codes, written, labels = labelled
        named, numbers = self._named[name], test.numbers and name not in self._measured
        words: dict[int, str] = {}
        for code, label in enumerate(labels):
            key, text = source.key_of(label), label or written[code]
            if key in named or source.key_of(text) in named:
                continue
            if sheet.is_missing(text):
                if test.blanks and "" not in named:
                    words[code] = ""
            elif (numbers or isinstance(key, str)) and items_of(label).isdisjoint(named):
                words[code] = text
        if not words:
            return
        having = np.array([code in words for code in range(len(labels))])[codes]
        others = (passed for passed, label_columns in rows.passed if name not in label_columns)
        matter = reduce(np.logical_and, others, rows.valued) & having
        for matters, chosen in ((True, matter), (False, having & ~matter)):
            for owner, code, row in people.pairs(codes, chosen):
                if matters or len(words[code]) <= _LONGEST:
                    yield owner, Word(column, words[code], matters, int(sheet.table.rows[row]))
