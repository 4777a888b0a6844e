"""The results of Ibex and PCIbex, whose comments name the columns of the lines below them."""

import re
from itertools import cycle
from urllib.parse import unquote

from monitor.read.columns import Needs, Table
from monitor.read.keyed import Cells, Keys
from monitor.read.verdicts import Verdicts, ragged

SIGNATURE = re.compile(
    r"^# (?:Columns below this comment are as follows|The lines below this comment are in groups"
    r"|\.\.\.First 7\.\.\.)",
    re.MULTILINE,
)
_NAME = re.compile(r"#\s+(?:Col\. )?(\d{1,3})[.:] (.*?)\.?")
_LINE_OF_GROUP = re.compile(r"# Line \d+:")
_NAMES_IN_ONE_LINE = re.compile(r"\[(\d{1,3})\] (.*?)(?: -- |$)")
_FIRST_SEVEN = (
    "Time results were received",
    "MD5 hash of participant's IP address",
    "Controller name",
    "Item number",
    "Element number",
    "Type",
    "Group",
)


def read_ibex(text: str, needs: Needs) -> Table:
    """A row for each line that is not a comment. Rows are numbered by their lines."""
    keys, verdicts, layout = Keys(needs), Verdicts(needs), _Layout()
    rows: list[Cells] = []
    numbers = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if line.startswith("#"):
            layout.note(line.rstrip(", "))  # Excel pads every line to the longest
        elif line.strip(", "):
            cells = line.split(",")  # Ibex writes a comma within a cell as %2C
            names = layout.next_names(line.rstrip(",").count(",") + 1)
            if len(cells) < len(names) or any(cells[len(names) :]):
                verdicts.fault(len(rows), ragged(len(cells), len(names)))
            pairs = zip(names, cells, strict=False)
            rows.append({name: unquote(cell) for name, cell in pairs if keys.wants(name)})
            numbers.append(number)
            keys.allow(len(rows))
    table = keys.table(rows, numbers, verdicts)
    table.unfinished = len(table) - 1 in table.faults and not text.endswith(("\n", "\r"))
    return table


class _Layout:
    """The names of the columns, as the comments so far give them."""

    def __init__(self) -> None:
        self._group: list[dict[int, str]] = [{}]  # a layout for each line of a repeating group
        self._last = [0]  # the number of the last column that each has been given
        self._turns = cycle([0])

    def note(self, comment: str) -> None:
        """Take in one comment. PCIbex restates only the columns that change."""
        if comment.startswith("# ...First 7..."):
            named = {int(number): name for number, name in _NAMES_IN_ONE_LINE.findall(comment)}
            self._group = [dict(enumerate(_FIRST_SEVEN, 1)) | named]
            self._last = [max(self._group[0])]
        elif SIGNATURE.match(comment):
            self._group, self._last = [{}], [0]
        elif _LINE_OF_GROUP.fullmatch(comment) and self._group[-1]:
            self._group.append({})
            self._last.append(0)
        elif found := _NAME.fullmatch(comment):
            self._last[-1] = int(found[1])
            self._group[-1][int(found[1])] = found[2]
        else:
            return
        self._turns = cycle(range(len(self._group)))

    def next_names(self, cells: int) -> list[str]:
        """The names for the next line. A name that comes again is numbered, as in `Group 2`."""
        turn = next(self._turns)
        layout, last = self._group[turn], self._last[turn]
        if cells > last and layout.get(cells) == "Comments":  # always PCIbex's last column
            last = cells
        names: list[str] = []
        for number in range(1, last + 1):
            name = layout.get(number, "")
            names.append(f"{name} 2" if name in names else name)
        return names
