"""Figures picked out of the Markdown tables that a benchmark printed."""

import re
from dataclasses import dataclass

NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?%?")


@dataclass(frozen=True)
class Printed:
    text: str

    def cells(self, column, table="", rows=""):
        """Each argument is a regular expression: for the heading, the title above the table, and the whole row."""
        for title, lines in re.findall(r"^([^|\n].*)\n+((?:\|.*\n)+)", self.text + "\n", flags=re.M):
            headings, _, *body = (
                [cell.strip() for cell in line.split("|")[1:-1]] for line in lines.splitlines()
            )
            for row in body if re.search(table, title) else ():
                if re.search(rows, " | ".join(row)):
                    yield from (
                        cell for name, cell in zip(headings, row, strict=True) if re.fullmatch(column, name)
                    )

    def numbers(self, column, place=0, **where):
        """The number at one `place` in each cell, as it was printed, in rising order."""
        found = [NUMBER.findall(cell) for cell in self.cells(column, **where)]
        found = [each[place] for each in found if len(each) > place]
        if not found:
            raise LookupError(f"The benchmark printed no numbers under {column!r}.")
        return sorted(found, key=lambda number: float(number.strip("%").replace(",", "")))

    def least(self, column, **where):
        return self.numbers(column, **where)[0]

    def most(self, column, **where):
        return self.numbers(column, **where)[-1]

    def span(self, column, **where):
        return " to ".join(dict.fromkeys([self.least(column, **where), self.most(column, **where)]))
