"""A table of rows, understood: its classes, scores and groups, ready to be counted."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.arrays import MAX_COUNT, FloatArray
from quantlab.counts.classes import as_exact, is_whole
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import vocabulary
from quantlab.readers.answers import EVERY_CLASS, OTHER_CLASS, ROLES, SCALES, UNCLEAR, Options
from quantlab.readers.classes import Classes, Counted, Values, settle
from quantlab.readers.dates import ORDERS, PERIODS, spacing
from quantlab.readers.names import read_groups, read_names, read_split, read_topics
from quantlab.readers.reading import Subject
from quantlab.readers.roles import Roles
from quantlab.readers.scores import Scoring, class_scoring, meanings, score_owners, scoring_for
from quantlab.readers.values import (
    UNSAVED,
    decimal_mark,
    distinct,
    filled,
    first_of,
    not_numbers,
    numbers,
    read_numbers,
)
from quantlab.readers.vocabulary import class_key
from quantlab.texts import TEXT

_IN_WORDS = {"flagged": "verdict", "label": "true label", "total": "rows in each (N)"}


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
    subjects: dict[str, Subject] = field(default_factory=dict)
    answers: dict[str, Any] = field(default_factory=dict)
    choices: dict[str, tuple[object, ...]] = field(default_factory=dict)
    ratings: dict[str, FloatArray] = field(default_factory=dict)
    """With bounds, the labels, by their column."""
    sums: pd.DataFrame | None = None
    """Where lines were condensed, what the rows of each add up to."""
    size: float | None = None
    """Where the lines hold areas, their sum."""

    def about(self, subject: Subject, note: str) -> str:
        """`note`, with its subject recorded."""
        self.subjects[note] = subject
        return note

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

    def labels(self, counted: Counted, column: str) -> FloatArray:
        """One rater's labels, as numbers."""
        return self.ratings[column] if self.ratings else meanings(self.table[column], counted.labels)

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
    _names(rows, options)
    _design(rows, options)
    named = {role: [columns[role]] for role in ("label", *ROLES) if role in columns}
    named |= {"label": list(roles.raters)} if roles.raters else {}
    named |= {"score": list(roles.per_class.values())} if roles.per_class else {}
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
    rows.notes.insert(0, rows.about("table", f"Read {size}{what}. Columns used: {used}."))
    if len(roles.raters) > 1:
        rows.answers |= {"label": roles.raters, **options.given("combine")}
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
    if "group" in columns:
        rows.shared["group"], period = read_groups(table[columns["group"]], options)
        names = rows.shared["group"].cat.categories
        groups = words.rows(
            len(names), spacing(names) if period == "day" and len(names) > 2 else period or "group"
        )
        start = ", each from its Monday" if period == "week" else ""
        rows.notes.append(rows.about("groups", f"There are {groups}{start}."))
        if period:
            rows.answers["period"], rows.choices["period"] = period, tuple(PERIODS)
    if "topic" in columns:
        rows.shared["topic"] = read_topics(table[columns["topic"]], options)
        if none := rows.weights[rows.shared["topic"].isna().to_numpy()].sum():
            rows.notes.append(rows.about("left out", f"Left out: {words.rows(none)} with no topic."))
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
    rows.answers |= options.given("last_row", "weight_of")


def _design(rows: Rows, options: Options) -> None:
    """The tally checks these values, and names the column and row of a bad one."""
    for role, name in rows.roles.columns.items():
        if role in ("weight", "probability"):
            rows.shared[role] = read_numbers(rows.table[name], options.decimal)
        elif role in ("cluster", "stratum"):
            rows.shared[role] = read_names(rows.table[name], options.case)


def _ratings(rows: Rows, options: Options) -> None:
    """Labels and scores are numbers as they stand. A row on which the judge gave none still counts."""
    for name in rows.roles.raters:
        rows.ratings[name] = _usable_numbers(rows, name, options).astype(np.float64)
    column = rows.table[rows.roles.columns["score"]]
    rows.scorings[""] = scoring = Scoring(str(column.name), decimal_mark(column, options.decimal))
    if silent := rows.weights[~np.isfinite(scoring(rows.table))].sum():
        rows.notes.append(f"Column {column.name!r} has no number in {words.rows(silent)}, which still count.")
    rows.classes = Classes((), (Counted("", {}, {}),), signed=False)
    rows.answers |= options.given("bounds", "unclear")


def _classes(rows: Rows, options: Options) -> None:
    table, columns, per_class = rows.table, rows.roles.columns, rows.roles.per_class
    # A row that cannot be counted, such as a footnote, has no say in what the classes are.
    if "score" in columns:
        usable = np.isfinite(_usable_numbers(rows, columns["score"], options))
    else:
        usable = filled(table[columns["flagged"]])
    if not usable.any():
        raise InputError(
            f"Column {columns.get('score') or columns['flagged']!r} holds no scores or verdicts."
        )
    heard = usable | ("score" not in columns and options.unclear in UNCLEAR[1:])
    labels = _values(table.loc[heard, list(rows.roles.raters)], rows.weights[heard])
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
    named = "label" in columns or "flagged" in columns or per_class or options.positive is not None
    rows.notes += classes.notes if named else ["A high score stands for the positive class."]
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
            f"{said}. Leave those out, or count them as positive or negative?", "unclear", UNCLEAR
        )
    if answer == UNCLEAR[0]:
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
    if len({class_key(name) for name in said}) == 1 and vocabulary.sign(class_key(said[0])) is None:
        said.append(f"not {said[0]}")
    return Values("The scores", dict.fromkeys(said, 0))


def _usable_numbers(rows: Rows, name: str, options: Options) -> np.ndarray:
    column = rows.table[name]
    values = numbers(column, decimal_mark(column, options.decimal))
    if (
        (odd := not_numbers(column, values)).any()
        and options.unclear != UNCLEAR[0]
        and np.isfinite(values).any()
    ):
        raise AmbiguousInput(
            f"Column {column.name!r} has {words.rows(rows.weights[odd].sum(), 'value')} with no number (first: "
            f"{first_of(column, odd)}). Mend them, or leave those rows out?",
            "unclear",
            UNCLEAR[:1],
        )
    return values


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
