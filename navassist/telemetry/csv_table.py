"""The cells of a CSV file as numbers, however a spreadsheet saved them."""

import csv
import math
import re
from array import array
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from navassist.common.errors import InputError
from navassist.telemetry.log import Array

_TITLE_LINES, _LONGEST_LINE, _ROWS_AT_ONCE = 50, 1_000_000, 2048
_MISSING = {"", "-", "--", "na", "n/a", "#n/a", "null", "none"}
# The date is passed over, because nothing says which of 01/02 is the month.
_TIME_OF_DAY = re.compile(r"(?:[\w./-]{6,11},? )?(\d\d?):(\d\d):(\d\d(?:\.\d*)?) ?([ap]m)?(?:z|utc)?", re.IGNORECASE)


class Table(NamedTuple):
    columns: dict[str, Array]
    """By their names in the header. An empty cell is NaN, and a time is in seconds."""
    lines: Array
    """Where each row is in the file."""
    time_forms: set[str]
    """How times were written, if not as numbers: `zoned` or `local` dates with times, or a `clock` alone."""

    def first_line(self, wrong: np.ndarray) -> int:
        return int(self.lines[wrong.argmax()])


def read_table(path: Path, choose: Callable[[list[str]], list[str]], needs: str) -> Table:
    """`choose` picks columns from a line's cells, the time first, or none if it is not the header that `needs` says."""
    try:
        # Only the header's words and numbers are read, so a degree sign in some other encoding does no harm.
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            return _Reader(path, file, choose, needs).read()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except csv.Error as error:
        raise InputError(f"{path}: not a CSV file ({error})") from None


class _Reader:
    def __init__(self, path: Path, file: TextIO, choose: Callable[[list[str]], list[str]], needs: str) -> None:
        self._path, self._file = path, file
        self._time_forms: set[str] = set()
        self._decimal_marks: set[str] = set()
        self._last_line = "\n"
        lines = list(islice(self._lines(), _TITLE_LINES))
        if any("\0" in line for line in lines):
            raise InputError(f"{path}: not a log of a kind that can be read, nor a CSV file in UTF-8")
        for self._title_lines, line in enumerate(lines):
            self._delimiter = max(",;\t|", key=line.count)
            self._header = [name.strip() for name in next(csv.reader([line], delimiter=self._delimiter), [])]
            if names := choose(self._header):
                break
        else:
            shown = next((line.strip() for line in lines if line.strip()), None)
            raise InputError(f"{path}: " + (f"{needs}; it begins {shown[:100]!r}" if shown else "the file is empty"))
        if twice := [name for name in names if self._header.count(name) > 1]:
            raise InputError(f"{path}: the column {twice[0]} is given twice")
        self._places = {name: self._header.index(name) for name in names}
        rest = chain(lines[self._title_lines :], self._lines())
        self._reader = csv.reader(rest, delimiter=self._delimiter, skipinitialspace=True)

    def read(self) -> Table:
        columns, lines, rows = {name: array("d") for name in self._places}, array("d"), self._rows()
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            lines.extend(line for line, _ in some)
            for index, (name, place) in enumerate(self._places.items()):
                try:
                    cells = [row[place] for _, row in some]
                    columns[name].extend([float(cell or "nan") for cell in cells])
                    self._decimal_marks.update("." * ("." in "".join(cells)))
                except ValueError:
                    columns[name].extend([self._cell(line, name, row[place], index == 0) for line, row in some])
        if len(self._decimal_marks) > 1:
            raise InputError(
                f"{self._path}: has both points and commas in its numbers; save it with no thousands marks"
            )
        return Table(
            {name: np.frombuffer(values) for name, values in columns.items()}, np.frombuffer(lines), self._time_forms
        )

    def _lines(self) -> Iterator[str]:
        while line := self._file.readline(_LONGEST_LINE):
            self._last_line = line
            yield line

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        header = next(self._reader)
        count, needed = len(header), max(self._places.values()) + 1
        while not header[count - 1].strip():
            count -= 1
        for row in self._reader:
            line = self._title_lines + self._reader.line_num
            if row == header or not "".join(row).strip() or (len(row) != count and row[0].startswith("#")):
                continue
            if len(row) < max(count, needed) or "".join(row[len(header) :]).strip():
                # A logger that loses its power leaves half a line.
                if len(row) < count and self._last_line[-1] not in "\r\n" and next(self._reader, None) is None:
                    return
                raise InputError(f"{self._path}: line {line} has {len(row)} cells, but the header has {count}")
            yield line, row

    def _cell(self, line: int, name: str, cell: str, is_time: bool) -> float:
        text = cell.strip().replace("\N{MINUS SIGN}", "-")
        if text.lower() in _MISSING:
            return math.nan
        try:
            if is_time and ":" in text:
                return self._time(text.replace(",", ".") if re.search(r"\d,\d", text) else text)
            if self._delimiter == ",":
                return float(text)
            self._decimal_marks.update(mark for mark in ".," if mark in text)
            return float(text.replace(",", "."))
        except ValueError:
            kind = "a number or a time such as 2024-05-17T09:30:00Z" if is_time else "a number"
            raise InputError(f"{self._path}: line {line}: {name} is {cell[:40]!r}, which is not {kind}") from None

    def _time(self, text: str) -> float:
        try:
            time = datetime.fromisoformat(text.replace(" UTC", "Z").replace("/", "-"))
        except ValueError:
            if not (match := _TIME_OF_DAY.fullmatch(text)):
                raise
            self._time_forms.add("clock")
            hours = int(match[1]) % 12 + 12 * (match[4].lower() == "pm") if match[4] else int(match[1])
            return 3600 * hours + 60 * int(match[2]) + float(match[3])
        self._time_forms.add("zoned" if time.tzinfo else "local")
        return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
