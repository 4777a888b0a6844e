"""The words that a plan does not name, in the columns that it tests by label.

Alone, nobody can tell whether `odl` is a slip or another condition. The study compares each
participant's words with everyone else's, so this only lists them.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce

import numpy as np

from monitor.read.missing import Key
from monitor.score.people import People
from monitor.score.reading import Word
from monitor.score.rules import items_of
from monitor.score.step import LabelTest, Rows
from monitor.text import fold

# Whoever names one answer to a question of yes or no has thought of the other.
_ANSWERS: list[set[Key]] = [{1.0, 0.0}, {"yes", "no"}, {"y", "n"}, {"ja", "nein"}, {"oui", "non"}]
_LONGEST, _MOST = 40, 50  # of the words kept from rows that do not matter, which may be free text


def _name(test: LabelTest) -> str:
    return ", ".join(test.source.columns)


class LabelIndex:
    """A plan's tests by label, for each pass over the rows, and all that it names in a column."""

    def __init__(
        self,
        tests: Mapping[int, Sequence[LabelTest]],
        formulas: Iterable[tuple[str, int]],
        exempt: Iterable[str],
        measured: Iterable[str],
    ) -> None:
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
            named.update(*(pair for pair in _ANSWERS if not pair.isdisjoint(named)))
            if name not in exempt:
                same = f"{name}: {test.source.pattern}, {test.source.labels}"
                other = self._tests[index].get(same, test)
                self._tests[index][same] = test._replace(
                    numbers=test.numbers or other.numbers, blanks=test.blanks or other.blanks
                )

    def unnamed(self, passes: Mapping[int, Rows], people: People) -> dict[int, tuple[Word, ...]]:
        """Each participant's unnamed words."""
        found: dict[int, dict[tuple[str, Key], Word]] = {}
        for index, rows in passes.items():
            for test in self._tests[index].values():
                for owner, word in self._words(test, rows, people):
                    own = found.setdefault(owner, {})
                    if known := own.get(word.key):
                        own[word.key] = word if word.matters and not known.matters else known
                    elif word.matters or len(own) < _MOST:
                        own[word.key] = word
        return {
            owner: tuple(own[key] for key in sorted(own, key=repr)) for owner, own in found.items()
        }

    def _words(self, test: LabelTest, rows: Rows, people: People) -> Iterator[tuple[int, Word]]:
        sheet, column = rows.sheet, _name(test)
        name, source = fold(column), test.source
        formula = sheet.derived.get(name)
        if not all(map(sheet.has, source.columns)) or (formula and not formula.root.is_label):
            return  # it is in the roster, or it holds a formula's numbers
        codes, written, labels = source.read(sheet, "condition")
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
