"""Whose rows are whose, and what they say about a participant besides the values."""

import re
from collections.abc import Container, Iterable
from dataclasses import replace
from hashlib import blake2b

import numpy as np

from monitor.numerals import label_key
from monitor.read.columns import Unreadable
from monitor.read.missing import Key, quoted
from monitor.read.problems import Problem
from monitor.score.order import order_key
from monitor.score.sheet import Doubt, Index, Mask, Sheet, run_starts
from monitor.score.sources import Labelled, Source
from monitor.text import fold

_ROUNDED = re.compile(r"[1-9](?:[.,][0-9]{1,5})?[eE]\+[0-9]{2}")
_BY_ROW = Source.model_construct(row=True)
_LISTED = 12  # rows that a problem names
_FEW = 500  # rows that a plain loop gets through faster than sorting them


class People:
    """A file's participants in order of first row. `owners` gives each row's, or -1."""

    def __init__(self, sheet: Sheet, source: Source | None) -> None:
        """Without a `source` of ids, all the rows are one participant's."""
        self.sheet, self.source = sheet, source or _BY_ROW
        self.problems: dict[int, Problem] = {}
        self.unowned: dict[int, Problem] = {}  # by row: data that are nobody's and hold nobody
        self.ids: list[str] = []
        self._marked: Mask | None = None  # rows whose id is a missing mark that may be a real id
        if source is None:
            self.owners: Index = np.zeros(sheet.size, np.intp)
            self.ids = [""]
        elif source.row:
            self.owners = np.arange(sheet.size)
            self.ids = [str(row + 1) for row in range(sheet.size)]
        else:
            self.owners = self._identify()
        # Whether all the rows are one participant's, as in most files.
        self.alone = len(self.ids) == 1 and not np.count_nonzero(self.owners)
        for person, id in enumerate(self.ids):
            if _ROUNDED.fullmatch(id):
                text = (
                    f"{sheet.path}: a spreadsheet has rounded this id, so it may stand for several "
                    "participants. Go back to the original file."
                )
                self.problems[person] = Problem("rounded-id", text, column=self.source.column)

    def _identify(self) -> Index:
        codes, written, labels = self.source.read(self.sheet, "participant")
        if self.sheet.table.unfinished and self._id_may_be_cut(codes):
            codes, written, labels = (
                np.append(codes[:-1], len(labels)),
                [*written, ""],
                [*labels, ""],
            )
        serials: dict[str, int] = {}
        owner_of = [-1] * len(labels)
        in_order = (
            range(1) if len(labels) == 1 else dict.fromkeys(codes[run_starts(codes)].tolist())
        )
        for code in in_order:
            label = labels[code]
            # An id is text, so a numeric missing mark such as 99 does not hide participant 99.
            if (key := fold(label)) not in self.sheet.missing:
                owner_of[code] = serials.setdefault(key, len(serials))
                if len(serials) > len(self.ids):
                    self.ids.append(label)
        if -1 in owner_of:
            texts = list(map(fold, written))
            marks = self.sheet.missing - self.sheet.conventions.declared - {""}
            self._marked = np.array([text in marks for text in texts])[codes]
            if len(self.ids) == 1:  # a file of one participant may give the id just once
                blank = [text in self.sheet.missing - marks for text in texts]
                owner_of = [0 if empty else i for empty, i in zip(blank, owner_of, strict=True)]
        return codes if owner_of == list(range(len(labels))) else np.array(owner_of, np.intp)[codes]

    @staticmethod
    def _id_may_be_cut(codes: Index) -> bool:
        """Whether a half-written last row's id, "1" say, may be the start of the "12" above it."""
        return len(codes) > 1 and codes[-1] != codes[-2] and len(np.unique(codes)) < len(codes)

    def count(self, rows: Mask) -> list[int]:
        """How many of these rows each participant has."""
        if self.alone:
            return [int(np.count_nonzero(rows))]
        counts: list[int] = np.bincount(self.owners[rows] + 1, minlength=len(self.ids) + 1).tolist()
        return counts[1:]

    def hold(self, doubt: Doubt) -> None:
        """Give each participant concerned the problem of their first such row."""
        if not len(rows := doubt.rows.nonzero()[0]):
            return
        theirs: dict[int, list[int]] = {}
        for owner, row in zip(self.owners[rows].tolist(), rows.tolist(), strict=True):
            theirs.setdefault(owner, []).append(row)
        for owner, own in theirs.items():
            if owner >= 0 and owner not in self.problems:
                found = doubt.problem(own[0])
                if len(own) > 1:
                    more = f" The same goes for {len(own) - 1} more of their rows."
                    numbers = (doubt.problem(row).rows for row in own[:_LISTED])
                    listed = tuple(dict.fromkeys(number for each in numbers for number in each))
                    found = replace(found, text=found.text + more, rows=listed)
                self.problems[owner] = found

    def _in_file(self, problem: Problem) -> Problem:
        return replace(problem, text=f"{self.sheet.path}: {problem.text}")

    def hold_suspects(self, kept: Mask, used: Mask) -> None:
        """A row that may not be data holds its owner, if it counts or is all that they have."""
        suspects = self.sheet.table.suspects
        plain = self.sheet.everywhere()
        plain[list(suspects)] = False
        others = self.count(plain)
        for row, problem in sorted(suspects.items()):
            owner = int(self.owners[row])
            if owner < 0 and used[row]:
                self.unowned[row] = self._in_file(problem)
            elif owner >= 0 and (used[row] or (kept[row] and not others[owner])):
                self.problems.setdefault(owner, self._in_file(problem))

    def hold_strays(self, used: Mask, complete: Container[int]) -> None:
        """A row with a value but no id may belong to whoever is above or below it.

        It does not, if they have all their rows without it, unless it lies in the midst of them.
        """
        rows = (used & (self.owners < 0)).nonzero()[0].tolist()
        owned = (self.owners >= 0).nonzero()[0]
        if rows and not len(owned):
            raise Unreadable(self.unowned.get(rows[0]) or self._no_id(rows[0]))
        for row, gap in zip(rows, np.searchsorted(owned, rows).tolist(), strict=True):
            if row in self.unowned or row in self.sheet.table.faults:
                continue
            beside = self.owners[owned[max(gap - 1, 0) : gap + 1]].tolist()
            amid = len(beside) == 2 and beside[0] == beside[1]
            concerned = [owner for owner in beside if amid or owner not in complete]
            for owner in concerned:
                if owner not in self.problems:
                    self.problems[owner] = self._no_id(row)
            if not concerned:
                self.unowned[row] = self._no_id(row)

    def _no_id(self, row: int) -> Problem:
        column, key = self.source.column, "data.participant"
        text = "a row of data has no participant id. Fill in the id, or delete the row."
        if self._marked is not None and self._marked[row]:
            codes, written, _ = self.source.read(self.sheet, "participant")
            text = (
                f"the id is {quoted(written[codes[row]])}, which usually means that there is none. "
                "Fill in the id. If this is a real id, list it in data.not_missing; if it stands "
                "for the file's one participant, in data.missing."
            )
        elif self.source.pattern:
            text = "a row of data has no id that fits data.participant.pattern. Correct the id."
        return self.sheet.problem("no-id", row, column, text, key)

    def hold_faults(self) -> set[int]:
        """Hold the owners of rows that do not fit. Returns those who may only be mid-write."""
        table, owners = self.sheet.table, self.owners
        if not table.faults:
            return set()
        sound = owners >= 0
        sound[list(table.faults)] = False
        rows = sound.nonzero()[0]
        known = set(np.unique(owners[rows]).tolist())
        unfinished = set()
        for row, fault in sorted(table.faults.items()):
            owner = int(owners[row])
            cut = table.unfinished and row == len(table) - 1
            concerned = {owner} - {-1}
            # An id seen nowhere else may be a shifted or cut-off cell of a neighbour's row.
            if owner not in known and (len(rows) > len(known) or (owner < 0 and cut)):
                gap = int(np.searchsorted(rows, row))
                end = gap if fault.cause == "ditto" else gap + 1  # a ditto mark points upwards
                concerned.update(owners[rows[max(gap - 1, 0) : end]].tolist())
            if not concerned and (cut or not known):
                raise Unreadable(fault, cut)
            if not concerned:
                self.unowned[row] = self._in_file(fault)
            if cut:
                unfinished = concerned - self.problems.keys()
            for person in concerned:
                self.problems.setdefault(person, self._in_file(fault))
        return unfinished

    def pairs(self, codes: Index, rows: Mask) -> Iterable[tuple[int, int, int]]:
        """Each (owner, code) among these rows, with the first row that has it."""
        chosen = rows.nonzero()[0]
        if len(chosen) > _FEW:
            keys = self.owners[chosen] * (int(codes.max()) + 1) + codes[chosen]
            chosen = chosen[run_starts(keys)]
        first: dict[tuple[int, int], int] = {}
        owners = self.owners[chosen].tolist()
        for owner, code, row in zip(owners, codes[chosen].tolist(), chosen.tolist(), strict=True):
            first.setdefault((owner, code), row)
        return [(owner, code, row) for (owner, code), row in first.items() if owner >= 0]

    def labels(
        self, labelled: Labelled, column: str | None, used: Mask, absent: frozenset[Key]
    ) -> dict[int, str]:
        """Each participant's one group or cell: from the rows in use, or else from any."""
        codes, _, labels = labelled
        found: dict[int, str] = {}
        for rows in (used, ~used):
            settled = set(found)
            for owner, code, row in self.pairs(codes, rows):
                label = labels[code]
                if owner in settled or label_key(label) in absent:
                    continue
                differs = label_key(found.setdefault(owner, label)) != label_key(label)
                if differs and rows is used and owner not in self.problems:
                    text = (
                        f"{quoted(label)}, but an earlier row of this participant has "
                        f"{quoted(found[owner])}, and they can have only one. Correct it; if these "
                        "are two people, give each an id."
                    )
                    self.problems[owner] = self.sheet.problem("two-labels", row, column, text)
        return found

    def having(self, labelled: Labelled, texts: Container[str]) -> dict[int, list[str]]:
        """Which of these labels, as written, each participant's rows have."""
        codes, written, _ = labelled
        chosen = np.array([bool(text) and text in texts for text in written])[codes]
        found: dict[int, list[str]] = {}
        for owner, code, _ in self.pairs(codes, chosen):
            found.setdefault(owner, []).append(written[code])
        return found

    def order(self, name: str, date_order: str | None) -> dict[int, float]:
        """Each participant's earliest entry in the column that gives the order of testing."""
        column, found = self.sheet.column(name), dict[int, float]()
        for owner, code, row in self.pairs(column.codes, self.sheet.everywhere()):
            if not self.sheet.is_missing(text := column.values[code]):
                try:
                    key = order_key(text, date_order)
                except ValueError as failure:
                    problem = self.sheet.problem("date", row, name, str(failure), "data.date_order")
                    self.problems.setdefault(owner, problem)
                else:
                    found[owner] = min(key, found.get(owner, key))
        return found

    def whole_rows(self) -> list[str]:
        """A digest of each row's cells that survives saving the sheet in another format."""
        cells = []
        for name, column in sorted(self.sheet.table.columns.items()):
            texts = [text and repr((name, label_key(text))) for text in column.values]
            cells.append([texts[code] for code in column.codes.tolist()])
        return [
            blake2b("".join(row).encode(), digest_size=12).hexdigest()
            for row in zip(*cells, strict=True)
        ]
