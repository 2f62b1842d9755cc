"""The labels of several rounds, counted together with the rest of the target."""

from dataclasses import dataclass, replace

import pandas as pd

from quantlab import words
from quantlab.counts import Tally
from quantlab.designs import DESIGNS
from quantlab.errors import InputError
from quantlab.sheets.chances import chances
from quantlab.sheets.format import LABEL, SheetDesign, bands_of
from quantlab.sheets.marks import instruction, on_topic, read_marks, whole_entities
from quantlab.sheets.matching import Match
from quantlab.sheets.rounds import Round, disagreement, pooled_design
from quantlab.sheets.target_file import TargetFile, counted
from quantlab.texts import TEXT


class NeedsTarget(InputError):
    """The sheet does not open alone."""


@dataclass(frozen=True, kw_only=True)
class Pool:
    rows: Tally
    waiting: Tally | None
    """The rows that are on a sheet, and have no label."""
    labelled: str
    notes: tuple[str, ...]
    doubts: tuple[str, ...]
    refusal: str
    """Why `rows` must not be used until further sheets have joined these."""


def pooled(rounds: list[Round], found: Match | None, regrouped: TargetFile | None) -> Pool:
    """With the target that was `found`, or else with the histogram that the sheets carry."""
    sampling, bands = pooled_design(each.design for each in rounds)
    design, marks = (
        replace(rounds[-1].design, sampling=sampling, bands=bands),
        [read_marks(x) for x in rounds],
    )
    if all(each.labels.empty for each in marks):
        raise InputError(
            f"The sheet has no labels yet. Fill in its column {LABEL!r}, from the top down. {instruction(design)}"
        )
    names = [""] if len(rounds) == 1 else [f"Sheet {at + 1}: " for at in range(len(rounds))]
    notes = [name + each.note for name, each in zip(names, marks, strict=True)]
    doubts = [name + doubt for name, each in zip(names, marks, strict=True) for doubt in each.doubts]
    places = found.places if found else _places_alone(rounds)
    placed = [each.labels.set_axis(at[each.labels.index]) for each, at in zip(marks, places, strict=True)]
    labelled = "rows"
    if found and design.labelled == "entities":
        settled = [whole_entities(each, found.file.rows["group"]) for each in placed if len(each)]
        placed = [each for each, _, _ in settled]
        labelled = "entities" if all(unit == "entities" for _, unit, _ in settled) else "rows"
        doubts += [doubt for _, _, unfinished in settled for doubt in unfinished]
    labels = _one_label_each(placed, rounds, places)
    drawn = pd.concat([each.rows["score"].set_axis(at) for each, at in zip(rounds, places, strict=True)])
    drawn = drawn[~drawn.index.duplicated()]
    cuts = tuple(cut for each in rounds for cut in each.design.cuts)
    if found:
        roles = _design_roles(design, rounds, placed, found)
        rows = (regrouped or found.file).tally(cuts, label=labels.combine_first(found.pilot), **roles)
        waiting = (regrouped or found.file).rows.filter(drawn.index.difference(labels.index), axis=0)
    else:
        histogram = next(each.histogram for each in reversed(rounds) if each.histogram)
        lines = histogram.with_labels(drawn[labels.index].to_numpy(), labels.to_numpy())
        rows, output = counted(lines, cuts, design.answers), lines.iloc[:, 0]
        waiting = drawn.drop(labels.index).astype(output.dtype).to_frame(output.name)
    notes.append(f"They were drawn {_how(design)}, from {words.rows(design.rows)}{on_topic(design)}.")
    if pilot := max(each.design.pilot for each in rounds):
        notes.append(f"The {words.rows(pilot, 'label')} in the target file itself count as a first round.")
    elif found and len(found.file.labels):
        notes.append("Labels in the target file itself are not used.")
    if regrouped and regrouped.answers["group"]:
        notes.append(f"The groups are those of column {regrouped.answers['group']!r}.")
    missing = missing_rounds(rounds)
    needs_them = missing and DESIGNS[sampling].role == "probability"
    return Pool(
        refusal=f"{missing[0]} A draw by weight cannot be used without them." if needs_them else "",
        rows=rows,
        waiting=counted(waiting, cuts, design.answers) if len(waiting) else None,
        labelled=labelled,
        notes=(*notes, *(found.notes if found else ())),
        doubts=(*doubts, *missing, *(found.doubts if found else ())),
    )


def _design_roles(
    design: SheetDesign, rounds: list[Round], placed: list[pd.Series], found: Match
) -> dict[str, pd.Series]:
    """The column that the design needs beside the target's own: each row's stratum, or its chance."""
    role, rows = DESIGNS[design.sampling].role, found.file.rows
    if role == "stratum":
        names = rows["group"].astype(TEXT)
        if design.bands:
            names = names + ", band " + (bands_of(rows, design) + 1).astype(str)
        return {role: names.reindex(found.file.counted.index, fill_value=names.iloc[0])}
    if role == "probability":
        sizes = [(each.design, len(labels)) for each, labels in zip(rounds, placed, strict=True)]
        return {role: chances(rows, len(found.pilot), sizes)}
    return {}


def _places_alone(rounds: list[Round]) -> list[pd.Series]:
    """A number for each row. Sheets from a file that was saved again between them have no row in common."""
    latest = rounds[-1].design
    if latest.labelled != "rows":
        raise needs_target(f"A sheet of whole {latest.labelled} does not open alone")
    if (
        any(DESIGNS[each.design.sampling].role for each in rounds)
        or latest.answers.get("cluster")
        or latest.weights
    ):
        raise needs_target("A sheet for weights, clusters or every group does not open alone")
    if latest.pilot and not latest.positive:
        raise needs_target("This sheet adds to labels in the target file, so it does not open alone")
    if not any(each.histogram for each in rounds) or any(each.rows["score"].hasnans for each in rounds):
        raise needs_target("The sheet has lost some of its last two columns, so it does not open alone")
    if any(each.design.target != latest.target and each.design.draw not in latest.after for each in rounds):
        raise needs_target("These sheets were drawn from different files, or from one that was saved again")
    prints = list(dict.fromkeys(each.design.target for each in rounds))
    return [each.rows.index.to_series() * len(prints) + prints.index(each.design.target) for each in rounds]


def needs_target(reason: str) -> NeedsTarget:
    return NeedsTarget(f"{reason}. Give it together with the rows that this sheet was drawn from.")


def _one_label_each(placed: list[pd.Series], rounds: list[Round], places: list[pd.Series]) -> pd.Series:
    """A row that stands on two sheets, which were drawn without regard to each other, counts once."""
    labels = pd.concat(placed)
    differ = labels.groupby(level=0).nunique() > 1
    if differ.any():
        raise disagreement(
            dict.fromkeys(
                each.design.row_id(position)
                for each, at in zip(rounds, places, strict=True)
                for position in at.index[at.isin(differ.index[differ])]
            )
        )
    return labels[~labels.index.duplicated()]


def missing_rounds(rounds: list[Round]) -> tuple[str, ...]:
    """A warning if these sheets follow others that are not among them."""
    missing = {draw for each in rounds for draw in each.design.after} - {each.design.draw for each in rounds}
    if not missing:
        return ()
    return (
        f"Missing: {words.rows(len(missing), 'earlier sheet')} of this target. Give all the sheets together, so "
        "that every label counts and no row is drawn twice.",
    )


def _how(design: SheetDesign) -> str:
    how = DESIGNS[design.sampling]
    if not how.reweights:
        return "at random" if design.labelled == "rows" else f"at random, as whole {design.labelled}"
    if how.role:
        return "group by group" if how.role == "stratum" else "by weight and doubt"
    if "classes" in design.answers:
        return "by predicted class"
    return "by verdict" if design.bands is None else f"by score, cut at {', '.join(map(repr, design.bands))}"
