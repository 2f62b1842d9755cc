"""A table of rows, understood: its classes, scores and groups, ready to be counted."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.arrays import MAX_COUNT, FloatArray
from quantlab.counts.class_tallies import as_exact, is_whole
from quantlab.counts.periods import spacing
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import vocabulary
from quantlab.readers.answers import ANSWERS, EVERY_CLASS, OTHER_CLASS, ROLES, SCALES, UNCLEAR, Options
from quantlab.readers.class_names import Classes, Counted, Values, label_meaning, settle
from quantlab.readers.dates import ORDERS, PERIODS, are_dates
from quantlab.readers.judge_columns import judge_outputs, with_classes_merged
from quantlab.readers.outcome_words import has_wins
from quantlab.readers.roles import Roles
from quantlab.readers.scores import Scoring, class_scoring, meanings, score_owners, scoring_for, unscaled
from quantlab.readers.sorting_columns import read_groups, read_names, read_split, read_topics
from quantlab.readers.values import (
    UNSAVED,
    decimal_mark,
    distinct,
    filled,
    first_of,
    is_numeric,
    not_numbers,
    read_numbers,
)
from quantlab.readers.vocabulary import class_key
from quantlab.texts import TEXT

_IN_WORDS = {"flagged": "verdict", "label": "true label", "total": "rows in each (N)"}
_CLEAR = 3.0
"""Standard errors by which the labelled rows' outputs must stand out, to show that they were selected."""


@dataclass
class Rows:
    """What `understand` made of a table."""

    table: pd.DataFrame
    roles: Roles
    weights: FloatArray
    """How many rows each line stands for."""
    shared: pd.DataFrame
    """What does not depend on the class: `group`, `topic`, `fold`, `split` (true for validation rows),
    and the roles of the sampling design."""
    classes: Classes = field(default_factory=lambda: Classes((), (), signed=False))
    scorings: dict[str, Scoring] = field(default_factory=dict)
    """By class. A class without one is counted by its verdicts."""
    notes: list[str] = field(default_factory=list)
    answers: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, tuple[object, ...]] = field(default_factory=dict)
    ratings: dict[str, FloatArray] = field(default_factory=dict)
    """With bounds, the labels, by their column."""
    sums: pd.DataFrame | None = None
    """Where lines were condensed, what the rows of each add up to."""
    size: float | None = None
    """Where the lines hold areas, their sum."""
    named: bool = True
    """Whether the class counted has a name, which it lacks in a file of bare scores."""
    blank: float | None = None
    """The label of a row that has none, where only one class was marked."""

    def frame(self, counted: Counted) -> pd.DataFrame:
        """The table for one class, with columns named as `tally` names its arguments."""
        columns, scoring = self.roles.columns, self.scorings.get(counted.name)
        found = {}
        if scoring:
            found["score"] = scoring(self.table)
        elif "flagged" in columns:
            found["flagged"] = meanings(self.table[columns["flagged"]], counted.verdicts)
        if "label" in columns:
            found["label"] = self.labels(counted, columns["label"])
        return self.shared.assign(**found)

    def judges(self, counted: Counted) -> dict[str, pd.Series]:
        """The further judges' outputs, by their column."""
        how: dict[str, Any] = {"signed": self.classes.signed, "decimal": self.answers.get("decimal")}
        return {name: judge_outputs(self.table[name], counted, **how) for name in self.roles.judges}

    def labels(self, counted: Counted, column: str) -> FloatArray:
        """One rater's labels, as numbers."""
        if self.ratings:
            return self.ratings[column]
        labels = meanings(self.table[column], counted.labels)
        return labels if self.blank is None else np.where(filled(self.table[column]), labels, self.blank)

    def by_topic(
        self, frame: pd.DataFrame, counted: Counted | None = None
    ) -> Iterator[tuple[str, pd.DataFrame]]:
        """`frame` for each topic, under the name of its part."""
        of_class = counted.name if counted and len(self.classes.counted) > 1 else ""
        topics = frame.groupby("topic", observed=True) if "topic" in frame else [("", frame)]
        for topic, part in sorted(topics, key=lambda item: item[0]):
            yield ": ".join(filter(None, (topic, of_class))), part


def understand(table: pd.DataFrame, roles: Roles, options: Options, lines: FloatArray | None = None) -> Rows:
    """Settle what every value means, or ask. `lines` is how many of the file's lines each row stands for."""
    columns = roles.columns
    for name in roles.names:
        if table[name].dtype == TEXT and (unsaved := (table[name] == UNSAVED).to_numpy()).any():
            raise InputError(
                f"Column {name!r} has a formula with no saved value in data row {unsaved.argmax() + 1:,}. Open the "
                "workbook in a spreadsheet program and save it, so that its formulas are worked out."
            )
    table, written_classes = with_classes_merged(table, roles, options)
    lines = np.ones(len(table)) if lines is None else lines
    if (areas := _areas(table, roles, options)) is not None:
        weights = as_exact(lines * areas)
    else:
        weights = lines * (whole_numbers(table[columns["count"]], options) if "count" in columns else 1)
    rows = Rows(table, roles, weights, pd.DataFrame(index=table.index), answers=dict(columns))
    if options.bounds is not None:
        _ratings(rows, options)
    elif "total" not in columns:
        _classes(rows, options)
    if written_classes:
        rows.choices["positive"] = (str(options.positive), *written_classes)
    _names(rows, options)
    _design(rows, options)
    if len(roles.raters) == len(rows.classes.counted) == 1 and not options.given("bounds", "classes"):
        _unmarked(rows, options)
    named = {role: [columns[role]] for role in ("label", *ROLES) if role in columns}
    named |= {"label": list(roles.raters)} if roles.raters else {}
    named |= {"group": list(roles.groups)} if roles.groups else {}
    named |= {"score": list(roles.per_class.values())} if roles.per_class else {}
    named |= {"further judges": list(roles.judges)} if roles.judges else {}
    in_words = _IN_WORDS | ({"flagged": "flagged rows (K)"} if "total" in columns else {})
    used = ", ".join(f"{in_words.get(role, role)} {words.listed(names)}" for role, names in named.items())
    what = words.rows(weights.sum())
    if areas is not None:
        total = float(lines @ areas)
        what, rows.size = (
            f"areas or shares that add up to {words.number(total)}",
            None if is_whole(total) else total,
        )
    elif "count" in columns and "total" in columns:
        what = f"{words.number(weights.sum())} entities"
    size = words.rows(lines.sum(), "line") + " that stand for " if "count" in columns else ""
    rows.notes.insert(0, f"Read {size}{what}. Columns used: {used}.")
    if len(roles.raters) > 1:
        rows.answers |= {"label": roles.raters, **options.given("combine")}
        rows.choices["combine"] = ANSWERS["combine"].allowed
    if len(roles.groups) > 1:
        rows.answers["group"] = roles.groups
    if roles.judges:
        rows.answers["judges"] = roles.judges
    return rows


def _areas(table: pd.DataFrame, roles: Roles, options: Options) -> FloatArray | None:
    """The sizes in a table of predicted classes, if they are areas or shares. Unlike counts of rows, they are exact."""
    if roles.columns.keys() != {"flagged", "count"} or not table[roles.columns["flagged"]].is_unique:
        return None
    column = table[roles.columns["count"]]
    values = read_numbers(column, options.decimal, counts=True).astype(np.float64)
    usable = ((values >= 0) & (values <= MAX_COUNT)).all() and values.any()
    return (
        values
        if usable and ((values % 1).any() or vocabulary.has(str(column.name), vocabulary.AREA))
        else None
    )


def whole_numbers(column: pd.Series, options: Options) -> FloatArray:
    """A column of counts."""
    values = read_numbers(column, options.decimal, counts=True).astype(np.float64)
    if (bad := ~((values >= 0) & (values <= MAX_COUNT) & (values == np.floor(values)))).any():
        raise InputError(
            f"Column {column.name!r} must hold whole numbers from 0 up, but has {first_of(column, bad)}."
        )
    return values


def _names(rows: Rows, options: Options) -> None:
    table, columns = rows.table, rows.roles.columns
    groups = rows.roles.groups
    dated = [name for name in groups if are_dates(table[name], None)] or groups[:1]
    for at, name in enumerate(groups):
        values, period = read_groups(table[name], options if name in dated else replace(options, period=None))
        rows.shared["group" if len(groups) == 1 else f"group {at}"] = values
        names = values.cat.categories
        noun = spacing(names) if period == "day" and len(names) > 2 else period or "group"
        start = ", each from its Monday" if period == "week" else ""
        subject = "There are" if len(groups) == 1 else f"Column {name!r} has"
        rows.notes.append(f"{subject} {words.rows(len(names), noun)}{start}.")
        if period:
            rows.answers["period"], rows.choices["period"] = period, tuple(PERIODS)
    if "topic" in columns:
        rows.shared["topic"] = read_topics(table[columns["topic"]], options)
        if none := rows.weights[rows.shared["topic"].isna().to_numpy()].sum():
            rows.notes.append(f"Left out: {words.rows(none)} with no topic.")
    if "fold" in columns:
        rows.shared["fold"] = read_names(table[columns["fold"]], "same")
    if "split" in columns and "total" not in columns and options.validation != "":
        split = read_split(table[columns["split"]], rows.weights, options.validation)
        rows.shared["split"], rows.answers["validation"], rows.choices["validation"], said = split
        rows.notes.append(said)
    for name, choices in (
        ("dates", ORDERS),
        ("case", ("same", "different")),
        ("decimal", ("point", "comma")),
    ):
        if options.given(name):
            rows.answers[name], rows.choices[name] = getattr(options, name), choices
    rows.answers |= options.given("last_row", "weight_of", "no_score")


def _design(rows: Rows, options: Options) -> None:
    """The tally checks these values, and names the column and row of a bad one."""
    for role, name in rows.roles.columns.items():
        if role in ("weight", "probability"):
            rows.shared[role] = read_numbers(rows.table[name], options.decimal)
        elif role in ("cluster", "stratum"):
            rows.shared[role] = read_names(rows.table[name], options.case)


def _ratings(rows: Rows, options: Options) -> None:
    """Labels and scores are numbers as they stand. A row on which the judge gave none still counts."""
    table, score = rows.table, rows.roles.columns["score"]
    wins = [
        name for name in (*rows.roles.raters, score) if options.bounds == (0, 1) and has_wins(table[name])
    ]
    if wins:
        rows.notes.append(
            "A win counts as 1, a tie as 0.5 and a loss as 0, so 0.5 is level with the baseline."
        )
    for name in rows.roles.raters:
        rater = Scoring(name, decimal_mark(table[name], options.decimal), has_wins=name in wins)
        rows.ratings[name] = _with_unsure(table[name], rater(table).astype(np.float64), options.unclear)
    rows.scorings[""] = scoring = replace(unscaled(table, score, options), has_wins=score in wins)
    if silent := rows.weights[~np.isfinite(scoring(table))].sum():
        rows.notes.append(f"Column {score!r} has no number in {words.rows(silent)}, which still count.")
    rows.classes = Classes((), (Counted("", {}, {}),), signed=False)
    rows.answers |= options.given("bounds", "unclear")


def _with_unsure(column: pd.Series, ratings: FloatArray, answer: str | None) -> FloatArray:
    """Text in place of a rating is an unsure label, or none. Unless it says so itself, it may be a misspelling."""
    if not (odd := not_numbers(column, ratings)).any():
        return ratings
    codes, texts = distinct(column[odd])
    keys = list(map(class_key, texts))
    if answer is None and (strange := ~np.array(list(map(vocabulary.is_no_answer, keys)))[codes]).any():
        raise AmbiguousInput(
            f"Column {column.name!r} has text in place of a rating (first: {first_of(column[odd], strange)}). Unless "
            "you mend it, is it left out, so that the rating could be any, or is the row unlabelled?",
            "unclear",
            (UNCLEAR[0], UNCLEAR[3]),
        )
    ratings[odd] = np.array([label_meaning(key, answer if answer == UNCLEAR[3] else None) for key in keys])[
        codes
    ]
    return ratings


def _classes(rows: Rows, options: Options) -> None:
    table, columns, per_class = rows.table, rows.roles.columns, rows.roles.per_class
    usable = _has_score(rows, options) if "score" in columns else filled(table[columns["flagged"]])
    if not usable.any():
        raise InputError(
            f"Column {columns.get('score') or columns['flagged']!r} holds no scores or verdicts."
        )
    heard = _without_footnotes(rows, usable)
    labels = _values(table.loc[heard, list(rows.roles.raters)], rows.weights[heard])
    heard &= usable | ("score" not in columns)
    verdicts = _values(
        table.loc[heard, [columns["flagged"]] if "flagged" in columns else []], rows.weights[heard]
    )
    if per_class and not set(per_class) <= labels.keys.keys():
        verdicts = Values("The score columns", dict.fromkeys(per_class, 0))
    if not labels.keys and not verdicts.keys:
        verdicts = _implied(options)
    also = ""
    if "score" in columns and not per_class:
        also = " Which class the score is for is asked next, unless the labels show it."
    rows.classes = classes = settle(labels, verdicts, options, also)
    if options.classes is not None:
        _keep_classes(rows, options)
        return
    if "score" not in columns and len(verdicts.keys) == 1 and not usable.all():
        rows.classes = classes = _with_blanks(rows, verdicts, rows.weights[~usable].sum(), options.unclear)
    rows.named = bool(
        columns.keys() & {"label", "flagged"} or per_class or options.given("positive", "score_of")
    )
    rows.notes += classes.notes if rows.named else ["A high score stands for the positive class."]
    rows.choices |= classes.choices
    rows.answers |= options.given("unclear", "flagged_as")
    rows.answers["positive"] = EVERY_CLASS if len(classes.counted) > 1 else classes.counted[0].name
    if "score" in columns:
        _scorings(rows, options)


def _keep_classes(rows: Rows, options: Options) -> None:
    """With all the classes kept, the output is the predicted class or a score for each."""
    classes = rows.classes
    rows.notes += classes.notes
    rows.answers |= {"classes": classes.names, **options.given("unclear", "scale")}
    if rows.roles.per_class:
        rows.scorings = {
            name: class_scoring(rows.table, rows.roles, classes, name, options) for name in classes.names
        }
        del rows.answers["score"]
    elif "flagged" not in rows.roles.columns:
        raise InputError(
            "To keep all the classes, the file needs verdicts, or a score column for each class."
        )


def _with_blanks(rows: Rows, verdicts: Values, blanks: float, answer: str | None) -> Classes:
    """Where only one verdict is ever written, an empty cell may be the other."""
    said = f"{verdicts.where} has only {words.listed(verdicts.keys.values())} and {words.rows(blanks, 'empty cell')}"
    if answer is None:
        raise AmbiguousInput(
            f"{said}. Leave them out of both classes, or count them as positive or negative?",
            "unclear",
            UNCLEAR[:3],
        )
    if answer not in UNCLEAR[1:3]:
        return rows.classes
    blank = {"": float(answer == "positive")}
    counted = tuple(replace(each, verdicts={**each.verdicts, **blank}) for each in rows.classes.counted)
    return replace(
        rows.classes, counted=counted, notes=(*rows.classes.notes, f"{said}, counted as {answer}.")
    )


def _implied(options: Options) -> Values:
    """The classes of a file that has only scores."""
    said = [name for name in options.given("positive", "score_of").values() if name != OTHER_CLASS]
    if EVERY_CLASS in said or options.classes is not None:
        raise InputError("To count every class, the file needs verdicts, or a score column for each class.")
    return Values("The scores", dict.fromkeys(said, 0))


def _has_score(rows: Rows, options: Options) -> np.ndarray:
    column = rows.table[rows.roles.columns["score"]]
    scoring = unscaled(rows.table, str(column.name), options)
    values = scoring.numbers(rows.table)
    odd = not_numbers(column, replace(scoring, no_score=np.inf).numbers(rows.table))
    if odd.any() and np.isfinite(values).any() and not options.given("unclear", "classes"):
        raise AmbiguousInput(
            f"Column {column.name!r} has {words.rows(rows.weights[odd].sum(), 'value')} with no number (first: "
            f"{first_of(column, odd)}). Unless you mend them, leave them out of both classes, or count them as "
            "positive or negative?",
            "unclear",
            UNCLEAR[:3],
        )
    return np.asarray(np.isfinite(values))


def _without_footnotes(rows: Rows, usable: np.ndarray) -> np.ndarray:
    """The lines that are rows. One with no output, and a sentence of its own in place of a label, is none."""
    footnotes = np.zeros(len(usable), dtype=bool)
    for name in () if usable.all() else rows.roles.raters:
        codes, texts = distinct(rows.table[name])
        is_text = np.array(
            [text.count(" ") > 1 and not vocabulary.is_failure(class_key(text)) for text in texts]
        )
        footnotes |= ~usable & (is_text & (np.bincount(codes, rows.weights) == 1))[codes]
    if footnotes.any():
        rows.weights = np.where(footnotes, 0, rows.weights)
        rows.notes.append(f"Skipped {words.rows(footnotes.sum(), 'line')} of text among the rows.")
    return ~footnotes


def _unmarked(rows: Rows, options: Options) -> None:
    """Where the labels are all of one class, and their rows' outputs lean its way, only that class may be marked."""
    counted, name = rows.classes.counted[0], rows.roles.raters[0]
    if options.blank is None and {0, 1} <= set(counted.labels.values()):
        return
    frame = rows.frame(counted).assign(rows=rows.weights, empty=~filled(rows.table[name]))
    frame = frame[frame["split"]] if "split" in frame else frame
    marked = frame["label"][frame["label"] >= 0].unique()
    if len(marked) != 1 or not (empty := frame["rows"][frame["empty"]].sum()):
        return
    choices = ("no" if marked[0] else "yes", "unlabelled")
    if options.blank is None:
        if _lean(frame) * (1 if marked[0] else -1) <= _CLEAR:
            return
        raise AmbiguousInput(
            f"Every label in column {name!r} is {'positive' if marked[0] else 'negative'}, and {words.rows(empty)} "
            f"have none. Does an empty label mean {choices[0]}, or is the row unlabelled? If it means that in only "
            "some rows, fill those in.",
            "blank",
            choices,
        )
    rows.answers["blank"], rows.choices["blank"] = options.blank, choices
    if options.blank != "unlabelled":
        rows.blank = float(options.blank == "yes")
        rows.notes.append(f"An empty label counts as {options.blank}, in {words.rows(empty)}.")


def _lean(frame: pd.DataFrame) -> float:
    """How far the labelled rows' mean output lies above that of all the rows, in standard errors of a random draw."""
    frame = frame.assign(output=np.arcsinh(frame["score" if "score" in frame else "flagged"].astype(float)))
    frame = frame[np.isfinite(frame["output"]) & (frame["rows"] > 0)]
    labelled = frame[frame["label"] >= 0]
    if labelled.empty:
        return 0.0
    mean = np.average(frame["output"], weights=frame["rows"])
    variance = np.average((frame["output"] - mean) ** 2, weights=frame["rows"])
    variance *= 1 / labelled["rows"].sum() - 1 / frame["rows"].sum()
    return float(
        (np.average(labelled["output"], weights=labelled["rows"]) - mean) / max(np.sqrt(variance), 1e-9)
    )


def _values(table: pd.DataFrame, weights: FloatArray) -> Values:
    """What the columns of one side hold between them."""
    sizes: dict[str, float] = {}
    first: dict[str, int] = {}
    for name in table:
        codes, texts = distinct(table[name])
        rows = table.index[np.unique(codes, return_index=True)[1]] + 1
        for text, size, row in zip(texts, np.bincount(codes, weights).tolist(), rows, strict=True):
            sizes[text], first[text] = sizes.get(text, 0) + size, first.get(text, row)
    return Values(f"Column {words.listed(table.columns)}", sizes, first)


def _scorings(rows: Rows, options: Options) -> None:
    classes = rows.classes
    for counted in classes.counted:
        scoring, whose = scoring_for(rows.table, rows.weights, rows.roles, classes, counted, options)
        if scoring is None:
            rows.notes.append(
                "The verdicts are counted, since the scores are not those of the class counted."
            )
            continue
        if options.unclear in UNCLEAR[1:3] and not is_numeric(rows.table[scoring.column]):
            scores = scoring(rows.table)
            ends = (np.nanmin(scores), np.nanmax(scores)) if scoring.scale == "other" else (0, 1)
            scoring = replace(scoring, unclear=float(ends[options.unclear == "positive"]))
        rows.scorings[counted.name] = scoring
        rows.notes += filter(None, [str(scoring), _other_threshold(rows, counted, scoring)])
        rows.answers["scale"], rows.choices["scale"] = scoring.scale, SCALES
        if whose and len(classes.counted) == 1:
            rows.answers["score_of"] = whose
            rows.choices["score_of"] = score_owners(classes, rows.roles)
    if len(rows.scorings) < len(classes.counted):
        rows.scorings = {}
    rows.notes = list(dict.fromkeys(rows.notes))
    if rows.roles.per_class:
        del rows.answers["score"]


def _other_threshold(rows: Rows, counted: Counted, scoring: Scoring) -> str:
    """A sentence, if the file's own verdicts are not those of its scores at 0.5."""
    if "flagged" not in rows.roles.columns or scoring.scale == "other":
        return ""
    name = rows.roles.columns["flagged"]
    scores, verdict = scoring(rows.table), meanings(rows.table[name], counted.verdicts)
    differ = rows.weights[((scores > 0.5) & (verdict == 0)) | ((scores <= 0.5) & (verdict == 1))].sum()
    return (
        f"The scores are used. At threshold 0.5 they differ from {name!r} in {words.rows(differ)}."
        if differ
        else ""
    )
