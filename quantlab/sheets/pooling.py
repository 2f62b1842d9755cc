"""The labels of several rounds, counted together with the rest of the target."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.counts.columns import Combine
from quantlab.counts.in_memory import NO_GROUP
from quantlab.counts.label_columns import combined
from quantlab.counts.spec import LABEL_SUMS
from quantlab.designs import DESIGNS
from quantlab.errors import InputError
from quantlab.sheets.chances import chances
from quantlab.sheets.changed_target import old_chances
from quantlab.sheets.filled import FilledSheet
from quantlab.sheets.finding_rows import Match
from quantlab.sheets.format import LABEL, NO_SCORE, SheetDesign, bands_of
from quantlab.sheets.marks import other_label_columns, read_marks, whole_entities
from quantlab.sheets.raters import agreement_note, differ, disagreement_sheet, side_by_side
from quantlab.sheets.rounds import Round, pooled_design
from quantlab.sheets.spellings import instruction, on_topic
from quantlab.sheets.target_file import RATER, UNSURE_LABEL, TargetFile, counted
from quantlab.texts import TEXT


class NeedsTarget(InputError):
    """The sheet does not open alone."""


def pooled(
    rounds: list[Round], found: Match | None, regrouped: TargetFile | None, combine: Combine = "majority"
) -> FilledSheet:
    """With the target that was `found`, or else with the histogram that the sheets carry."""
    designs = [each.design for each in rounds]
    sampling, bands = pooled_design(designs)
    design = replace(
        designs[-1],
        sampling=sampling,
        bands=bands,
        threshold=next((each.threshold for each in reversed(designs) if each.threshold is not None), None),
        pilot=max(each.pilot for each in designs),
        unsure=max(each.unsure for each in designs),
        no_output=max(each.no_output for each in designs),
    )
    places = found.places if found else _places_alone(rounds)
    placed, settled, notes, doubts = _labels_in_place(rounds, places, found)
    said = side_by_side(placed)
    disputed = said.index[differ(said)].difference(settled.index)
    notes += filter(
        None, [agreement_note(said, design.outcome == "rating"), *_notes(design, found, regrouped)]
    )
    said = said.drop(settled.index, errors="ignore").combine_first(settled.to_frame(0))
    labels = _in_words(pd.Series(combined(list(said.to_numpy().T), combine), said.index))
    if tied := (labels[disputed] == UNSURE_LABEL).sum():
        doubts.append(
            f"The labels of {words.rows(tied)} disagree, with no majority, so they count as unsure. Settle them on "
            "the sheet of disagreements to narrow the interval."
        )
    answers = {**design.answers, "combine": combine}
    if len(labels) + design.pilot + design.unsure >= design.rows + design.no_output:
        # With every row labelled, the order of the draw plays no part.
        design = replace(design, sampling="random")
    drawn = pd.concat([each.rows["score"].set_axis(at) for each, at in zip(rounds, places, strict=True)])
    drawn = drawn[~drawn.index.duplicated()]
    cuts, still_open = (
        tuple(cut for each in designs for cut in each.cuts),
        drawn.index.difference(labels.index),
    )
    if found:
        file, unsure = regrouped or found.file, found.file.unsure if design.pilot else []
        pilot = found.pilot.astype(object).reindex(found.pilot.index.union(unsure), fill_value=UNSURE_LABEL)
        roles = _design_roles(design, rounds, placed, found)
        roles["label"] = pd.concat([labels.astype(object), pilot.drop(labels.index, errors="ignore")])
        if found.is_rescored and DESIGNS[design.sampling].uses_bands:
            roles["probability"] = old_chances(rounds, design, drawn[labels.index])
            design = replace(design, sampling="by-probability")
        lines = file.counted.assign(**roles)
        rows = replace(file, answers={**file.answers, "combine": combine}).tally(
            cuts, **roles | _raters(lines, said)
        )
        waiting = file.rows.filter(still_open, axis=0)
    else:
        histogram = next(each.histogram for each in reversed(rounds) if each.histogram)
        lines = histogram.with_labels(drawn[labels.index], labels, design.no_output)
        raters = _raters(lines, said.set_axis(lines.index[-len(said) :]))
        rows, output = counted(lines.assign(**raters), cuts, answers), lines.iloc[:, 0]
        rows = replace(rows, left_out={NO_GROUP: design.no_group} if design.no_group else {})
        waiting = drawn[still_open].replace(NO_SCORE, np.nan).astype(output.dtype).to_frame(output.name)
    if len(settled):  # What is left of the pairs of labels would flatter the raters.
        rows = rows.changed(lambda each: each.with_cells(**dict.fromkeys(LABEL_SUMS)))
    missing, how = missing_rounds(rounds), DESIGNS[design.sampling]
    warnings = (*doubts, *missing, *(found.doubts if found else ()))
    named = _class_counted(design)
    if named.get("pools_classes"):  # The draw went by the verdict on this class, and not by each class.
        bands = bands or (0.5,)
    at = {"bands": bands if how.uses_bands else None, "threshold": design.threshold}
    needs_them = missing and how.role == "probability"
    return FilledSheet(
        design={"sampling": design.sampling} | ({} if rows.classes else at),
        notes=tuple(notes),
        warnings=warnings,
        _rows=replace(rows, warnings=warnings, **named),
        _refusal=f"{missing[0]} A draw by weight cannot be used without them." if needs_them else "",
        disagreements=disagreement_sheet(rounds, places, disputed),
        combine=combine,
        labels=pd.DataFrame(
            {LABEL: labels} | ({"probability": lines["probability"]} if "probability" in lines else {})
        ).loc[labels.index],
        rounds=rounds,
        places=places,
        match=found,
        regrouped=regrouped,
        lines=lines if found else None,
        waiting=counted(waiting, cuts, design.answers) if len(waiting) else None,
    )


def _in_words(labels: pd.Series) -> pd.Series:
    return labels.astype(object).mask(np.isneginf(labels), UNSURE_LABEL)


def _raters(lines: pd.DataFrame, said: pd.DataFrame) -> dict[str, pd.Series]:
    """A column for each person, if there are several. The first has the labels that are on no sheet."""
    columns = {f"{RATER}{turn}": _in_words(said[turn]).reindex(lines.index) for turn in said}
    columns[f"{RATER}0"] = columns[f"{RATER}0"].where(lines.index.isin(said.index), lines["label"])
    return columns if len(columns) > 1 else {}


def _class_counted(design: SheetDesign) -> dict[str, Any]:
    """The names by which a tally of another file is turned to the sheet's class."""
    rest = tuple(name for name in design.classes if name != design.positive)
    return (
        {"positive": design.positive, "rest": rest, "pools_classes": len(rest) > 1} if design.positive else {}
    )


def _labels_in_place(
    rounds: list[Round], places: list[pd.Series], found: Match | None
) -> tuple[list[pd.DataFrame], pd.Series, list[str], list[str]]:
    """By their rows' places in the target, each sheet's labels and those that settle them; then notes and doubts."""
    placed, settled, notes, doubts = [], [], [], []
    for number, (sheet, at) in enumerate(zip(rounds, places, strict=True), 1):
        marks, name = read_marks(sheet), "" if len(rounds) == 1 else f"Sheet {number}: "
        labels = marks.said.set_axis(pd.Index(at[marks.said.index]))
        settled.append(marks.settled.set_axis(at[marks.settled.index]))
        notes.append(name + marks.note)
        doubts += [name + doubt for doubt in marks.doubts]
        if found and (unused := other_label_columns(sheet, found.file.table.columns)):
            doubts.append(
                f"{name}Only the column {LABEL!r} is read, and not the labels in {words.listed(unused)}. If they are "
                f"another person's, name that column '{LABEL} 2', and put it to the right of {LABEL!r}."
            )
        if found and sheet.design.labelled == "entities" and len(labels):
            labels, unfinished = whole_entities(labels, found.file.rows["group"])
            notes += unfinished
        placed.append(labels)
    if any(len(each) and labels.empty for each, labels in zip(settled, placed, strict=True)):
        raise InputError(
            "A sheet of disagreements holds only some rows. Give it together with the filled sheets."
        )
    if not any(np.isfinite(labels).any(axis=None) for labels in placed):
        raise InputError(
            f"The sheet has no labels yet. Fill in its column {LABEL!r}, from the top down. "
            + instruction(rounds[-1].design)
        )
    return placed, pd.concat(settled).groupby(level=0).first(), notes, doubts


def _notes(design: SheetDesign, found: Match | None, regrouped: TargetFile | None) -> list[str]:
    target = words.rows(design.rows + design.no_output) + on_topic(design)
    notes = [f"They were drawn {_how(design)}, from {target}."]
    if design.pilot:
        notes.append(
            f"The {words.rows(design.pilot, 'label')} in the target file itself count as a first round."
        )
    elif found and len(found.file.labels):
        notes.append("Labels in the target file itself are not used.")
    if regrouped and regrouped.answers["group"]:
        notes.append(f"The groups are those of column {regrouped.answers['group']!r}.")
    return [*notes, *(found.notes if found else ())]


def _design_roles(
    design: SheetDesign, rounds: list[Round], placed: list[pd.DataFrame], found: Match
) -> dict[str, pd.Series]:
    """The column that the design needs beside the target's own: each row's stratum, or its chance."""
    role, rows = DESIGNS[design.sampling].role, found.file.rows
    if role == "stratum":
        names = rows["group"].astype(object).map(str).astype(TEXT)
        if design.bands:
            names = names + ", band " + (np.maximum(bands_of(rows, design), 0) + 1).astype(str)
        return {role: names.reindex(found.file.counted.index, fill_value=names.iloc[0])}
    if role == "probability":
        sizes = [(each.design, len(labels)) for each, labels in zip(rounds, placed, strict=True)]
        return {role: chances(rows, design.pilot + design.unsure, sizes)}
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
    if latest.pilot and (latest.no_output or latest.unsure or not latest.positive):
        raise needs_target("This sheet adds to labels in the target file, so it does not open alone")
    if not any(each.histogram for each in rounds) or any(each.rows["score"].hasnans for each in rounds):
        raise needs_target("The sheet has lost some of its last two columns, so it does not open alone")
    if any(each.design.target != latest.target and each.design.draw not in latest.after for each in rounds):
        raise needs_target("These sheets were drawn from different files, or from one that was saved again")
    prints = list(dict.fromkeys(each.design.target for each in rounds))
    return [each.rows.index.to_series() * len(prints) + prints.index(each.design.target) for each in rounds]


def needs_target(reason: str) -> NeedsTarget:
    return NeedsTarget(f"{reason}. Give it together with the rows that this sheet was drawn from.")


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
    if design.outcome == "classes":
        return "by predicted class"
    return "by verdict" if design.bands is None else f"by score, cut at {', '.join(map(repr, design.bands))}"
