"""Whose rows are whose, and what they say about a participant besides the values."""

import re
from collections.abc import Container, Iterator
from hashlib import blake2b

import numpy as np

from monitor.numerals import label_key
from monitor.read.columns import Unreadable
from monitor.read.missing import Key, quoted
from monitor.score.order import order_key
from monitor.score.sheet import Doubt, Index, Mask, Sheet, run_starts
from monitor.score.sources import Source
from monitor.text import fold

_ROUNDED = re.compile(r"[1-9](?:[.,][0-9]{1,5})?[eE]\+[0-9]{2}")


class People:
    """A file's participants in order of first row. `owners` gives each row's, or -1."""

    def __init__(self, sheet: Sheet, source: Source) -> None:
        self.sheet, self.source = sheet, source
        self.problems: dict[int, str] = {}
        self.ids: list[str] = []
        if source.row:
            self.owners: Index = np.arange(len(sheet.table))
            self.ids = [str(row + 1) for row in range(len(sheet.table))]
        else:
            self.owners = self._identify()
        for person, id in enumerate(self.ids):
            if _ROUNDED.fullmatch(id):
                self.problems[person] = (
                    f"{sheet.path}: a spreadsheet has rounded this id, so it may stand for several "
                    "participants. Go back to the original file."
                )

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
        if len(self.ids) == 1 and -1 in owner_of:
            blank = [fold(text) in self.sheet.missing for text in written]
            owner_of = [0 if empty else owner for empty, owner in zip(blank, owner_of, strict=True)]
        return codes if owner_of == list(range(len(labels))) else np.array(owner_of, np.intp)[codes]

    @staticmethod
    def _id_may_be_cut(codes: Index) -> bool:
        """Whether a half-written last row's id, "1" say, may be the start of the "12" above it."""
        return len(codes) > 1 and codes[-1] != codes[-2] and len(np.unique(codes)) < len(codes)

    def hold(self, doubt: Doubt) -> None:
        """Give each participant concerned the reason of their first such row."""
        rows = doubt.rows.nonzero()[0]
        if not len(rows):
            return
        owners, first, counts = np.unique(self.owners[rows], return_index=True, return_counts=True)
        for owner, row, count in zip(owners.tolist(), rows[first].tolist(), counts, strict=True):
            if owner >= 0 and owner not in self.problems:
                more = f" The same goes for {count - 1} more of their rows." if count > 1 else ""
                self.problems[owner] = doubt.reason(row) + more

    def hold_neighbours(self, strays: Mask) -> None:
        """A row with a value but no id may belong to whoever is above or below it."""
        rows, owned = strays.nonzero()[0], (self.owners >= 0).nonzero()[0]
        if not len(rows):
            return
        column = self.source.column
        name = self.sheet.column(column).name if column else None
        reason = "a row of data has no participant id. Fill in the id, or delete the row."
        if self.source.pattern:
            reason = "a row of data has no id that fits data.participant.pattern. Correct the id."
        if not len(owned):
            raise Unreadable(f"{self.sheet.where(rows[0], name)}: {reason}")
        gaps, first = np.unique(np.searchsorted(owned, rows), return_index=True)
        for gap, row in zip(gaps.tolist(), rows[first].tolist(), strict=True):
            for owner in self.owners[owned[max(gap - 1, 0) : gap + 1]].tolist():
                self.problems.setdefault(owner, f"{self.sheet.where(row, name)}: {reason}")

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
            owner, reason = int(owners[row]), f"{self.sheet.path}: {fault}"
            cut = table.unfinished and row == len(table) - 1
            concerned = {owner} - {-1}
            # An id seen nowhere else may be a shifted or cut-off cell of a neighbour's row.
            if owner < 0 or (owner not in known and len(rows) > len(known)):
                gap = int(np.searchsorted(rows, row))
                concerned.update(owners[rows[max(gap - 1, 0) : gap + 1]].tolist())
            if not concerned:
                raise Unreadable(fault, cut)
            if cut:
                unfinished = concerned - self.problems.keys()
            for person in concerned:
                self.problems.setdefault(person, reason)
        return unfinished

    def _pairs(self, codes: Index, rows: Mask) -> Iterator[tuple[int, int, int]]:
        """Each (owner, code) among these rows, with the first row that has it."""
        chosen = (rows & (self.owners >= 0)).nonzero()[0]
        keys = self.owners[chosen] * (int(codes.max(initial=0)) + 1) + codes[chosen]
        starts = run_starts(keys)
        chosen = chosen[starts[np.sort(np.unique(keys[starts], return_index=True)[1])]]
        return zip(
            self.owners[chosen].tolist(), codes[chosen].tolist(), chosen.tolist(), strict=True
        )

    def labels(
        self, source: Source, role: str, used: Mask, absent: frozenset[Key]
    ) -> dict[int, str]:
        """Each participant's one group or cell: from the rows in use, or else from any."""
        codes, _, labels = source.read(self.sheet, role)
        found: dict[int, str] = {}
        for rows in (used, ~used):
            settled = set(found)
            for owner, code, row in self._pairs(codes, rows):
                label = labels[code]
                if owner in settled or label_key(label) in absent:
                    continue
                differs = label_key(found.setdefault(owner, label)) != label_key(label)
                if differs and rows is used:
                    self.problems.setdefault(
                        owner,
                        f"{self.sheet.where(row, source.column)}: {quoted(label)}, but an "
                        f"earlier row of this participant has {quoted(found[owner])}, and they "
                        "can have only one. Correct it; if these are two people, give each an id.",
                    )
        return found

    def having(self, source: Source, texts: Container[str]) -> dict[int, list[str]]:
        """Which of these labels, as written, each participant's rows have."""
        codes, written, _ = source.read(self.sheet, "condition")
        chosen = np.array([bool(text) and text in texts for text in written])[codes]
        found: dict[int, list[str]] = {}
        for owner, code, _ in self._pairs(codes, chosen):
            found.setdefault(owner, []).append(written[code])
        return found

    def order(self, name: str, date_order: str | None) -> dict[int, float]:
        """Each participant's earliest entry in the column that gives the order of testing."""
        column, found = self.sheet.column(name), dict[int, float]()
        for owner, code, row in self._pairs(column.codes, self.sheet.everywhere()):
            if not self.sheet.is_missing(text := column.values[code]):
                try:
                    key = order_key(text, date_order)
                except ValueError as failure:
                    reason = f"{self.sheet.where(row, column.name)}: {failure}"
                    self.problems.setdefault(owner, reason)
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
