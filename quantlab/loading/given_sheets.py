"""The labelling sheets among the files, each parsed once and read with the answers that are about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from quantlab.errors import InputError
from quantlab.loading.given_files import Opened, is_export
from quantlab.readers.sources import Source
from quantlab.sheets import FilledSheet, Round, read_sheet, rounds_of

_OF_BLANKS = ("blank", "down_to")
OF_A_SHEET = (*_OF_BLANKS, "same_target", "tab", "combine")
OF_AN_EXPORT = ("label", "label_id")


@dataclass(frozen=True)
class GivenSheets:
    """Make one with `given_sheets`."""

    rounds: Mapping[Opened, list[Round]]
    shared: Mapping[str, Any]
    """The answers that were given for all the files."""
    exports: Sequence[Opened] = ()
    """Tables with the sheets' labels, from another tool."""

    @property
    def target_answers(self) -> dict[str, Any]:
        """How the last sheet's target was read, so that reading it again asks nothing. Its decimal mark may differ."""
        answers = list(self.rounds.values())[-1][-1].design.answers
        return {name: answer for name, answer in answers.items() if name != "decimal"}

    def by_target(self) -> list["GivenSheets"]:
        """The sheets that were drawn from the same rows, together."""
        first_draws: dict[str, str] = {}
        found: dict[str, dict[Opened, list[Round]]] = {}
        for file, rounds in self.rounds.items():
            design = rounds[-1].design
            target = first_draws.setdefault((*design.after, design.draw)[0], design.target)
            found.setdefault(target, {})[file] = rounds
        return [GivenSheets(each, self.shared) for each in found.values()]

    def read(self, target: Source | None = None, **answers: Any) -> FilledSheet:
        """All their labels, pooled. `answers` are about the target."""
        files = list(self.rounds)
        answers |= self._said(files, "combine")
        answers["same_target"] = self.shared.get("same_target") or any(
            file.answers.get("same_target") for file in files
        )
        if self.exports:
            answers = {name: value for name, value in answers.items() if name not in OF_AN_EXPORT}
            answers |= self._said(self.exports[:1], *OF_AN_EXPORT)
            answers["labels"] = tuple(each.source for each in self.exports)

        def together(parts: list[Opened]) -> FilledSheet:
            rounds = [each for file in parts for each in self.rounds[file]]
            return read_sheet(rounds, target, **self._said(parts, *_OF_BLANKS), **answers)

        def each_alone() -> list[FilledSheet]:
            read = []
            for parts in self._whole_sheets():
                with parts[0].blamed():
                    read.append(together(parts))
            return read

        with files[-1].blamed():
            if not self.exports and any(file.answers.keys() & _OF_BLANKS for file in files):
                return read_sheet(each_alone(), target, **answers)
            try:
                return together(files)
            except InputError:
                if len(files) > 1 and not self.exports and not self._said(files, *_OF_BLANKS):
                    each_alone()  # This shows which sheet the question or the fault is about.
                raise

    def _said(self, files: Sequence[Opened], *names: str) -> dict[str, Any]:
        """The answers by these names. Those about one of the `files` overrule those about all."""
        sources = self.shared, *(file.answers for file in files)
        return {name: each[name] for each in sources for name in names if name in each}

    def _whole_sheets(self) -> list[list[Opened]]:
        """Files that are parts of one sheet stand together, since each lacks the others' rows."""
        divided = {rounds[-1].design.draw for rounds in self.rounds.values() if rounds[-1].deleted}
        found: dict[str | Opened, list[Opened]] = {}
        for file, rounds in self.rounds.items():
            draw = rounds[-1].design.draw
            found.setdefault(draw if draw in divided else file, []).append(file)
        return list(found.values())


def given_sheets(files: Sequence[Opened], labels: Sequence[Opened], shared: Mapping[str, Any]) -> GivenSheets:
    """A table of `labels` belongs on the sheets if its columns say so, or if the sheets have no labels."""
    rounds = {}
    for file in files:
        with file.blamed():
            rounds[file] = rounds_of(
                file.source, file.answers.get("tab", shared.get("tab", shared.get("sheet")))
            )
    every = (each for own in rounds.values() for each in own)
    is_filled = any(each.design.pilot or each.marks.ne("").any(axis=None) for each in every)
    return GivenSheets(rounds, shared, [each for each in labels if not is_filled or is_export(each)])
