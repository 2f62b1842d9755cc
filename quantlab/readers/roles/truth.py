"""Finds the true labels, and whether they are classes or ratings."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import vocabulary
from quantlab.readers.answers import Options
from quantlab.readers.limits import MAX_CLASSES
from quantlab.readers.outcome_words import points_of
from quantlab.readers.roles.finder import VERDICTS, Finder, Profile
from quantlab.readers.vocabulary import has, names_output, only, tokens

_OF_SOMETHING = re.compile(r"(true|actual|gold|ground truth) .+|(?!has |is ).+ (true|actual|gold|label)")
_NUMBERED = re.compile(r"(?i)(?:annotator|rater|coder|reviewer|expert|human)\d+")
_SCALES = ((0, 1), (1, 5), (0, 5), (1, 3), (1, 4), (0, 3), (0, 4), (1, 7), (1, 10), (0, 10), (0, 100))


def _named_for_truth(finder: Finder) -> list[str]:
    names = [
        name for name in finder.free if vocabulary.side(name) == "truth" and not has(name, vocabulary.ABOUT)
    ]
    return [name for name in names if not finder.profile(name).prose]


def find_label(finder: Finder) -> None:
    named, profile = _named_for_truth(finder), finder.profile
    # A pipeline with one output calls every row LABEL_0.
    named = [name for name in named if not (profile(name).texts == ["LABEL_0"] and profile(name).full)]
    means = [name for name in named if profile(name).fractional]
    doubtful = [name for name in named if name not in means and finder.holds_no_classes(name)]
    names = [name for name in named if name not in means + doubtful]
    names = [name for name in names if len(profile(name).keys) <= MAX_CLASSES] or names
    outputs = [profile(name).keys for name in finder.free[:200] if vocabulary.side(name) == "prediction"]
    alike = [name for name in names if any(len(profile(name).keys & keys) > 1 for keys in outputs)]
    # Beside a column with the verdicts' own classes, one that never varies is a setting.
    names = [
        name
        for name in names
        if name in alike or (profile(name).signed and not (alike and profile(name).constant))
    ] or names
    plain = [name for name in names if vocabulary.names_role_only(name) and not has(name, {"disease"})]
    # "true_sentiment" and "toxicity_label" say of what; "real_estate" and "has_label" are about something else.
    clear = [name for name in names if _OF_SOMETHING.fullmatch(" ".join(tokens(name)))]
    tiers = (
        [name for name in plain if has(name, vocabulary.TRUTH | {"test"})],
        [name for name in clear if has(name, vocabulary.TRUTH)],
        plain,
        clear,
        [name for name in finder.free if tokens(name) in (("class",), ("disease",))],
    )
    best = next(filter(None, tiers), [])
    if any(only(name, {"annotator", "rater", "coder"}) for name in best) and any(
        has(name, VERDICTS) for name in finder.free
    ):
        best = list(dict.fromkeys(best + plain))  # Beside a label and a verdict, it may say who labelled.
    # Beside "spam_score", a column "is_spam" may be the truth.
    scored = {word for name in finder.free if has(name, vocabulary.SCORE) for word in tokens(name)}
    subject = scored - vocabulary.SCORE - vocabulary.PREDICTION | {"is"}
    names += [
        name for name in finder.free if only(name, subject) and profile(name).binary and profile(name).signed
    ]
    names += filter(_NUMBERED.fullmatch, finder.free)
    if not (finder.options.unrated or finder.options.given("positive", "classes")):
        names += [
            name
            for name in means
            if vocabulary.names_role_only(name) and not has(name, vocabulary.PROBABILITY)
        ]
    if doubtful and not names:
        names = [name for name in possible_labels(finder) if vocabulary.side(name) is None] + doubtful
    finder.choose("label", "the true label", best, names)


def possible_labels(finder: Finder, *, partly: bool = False) -> list[str]:
    """The columns that could hold labels, whatever their names. With `partly`, only those with blanks."""
    said = {key for name in finder.columns("flagged") for key in finder.profile(name).keys}
    few = {
        name: finder.profile(name)
        for name in finder.free[:50]
        if finder.profile(name).few and not has(name, vocabulary.ABOUT)
    }
    likely = [name for name, profile in few.items() if profile.pair or len(profile.keys & said) > 1]
    return [name for name in likely if not few[name].full] if partly else likely or list(few)


def ask_about_ratings(finder: Finder, names: Sequence[str]) -> None:
    """Three or more different numbers may be classes or ratings, unless the user has named a class."""
    profiles = [finder.profile(name) for name in names]
    if finder.options.unrated or finder.options.given("positive", "classes", "bounds"):
        return
    if not profiles or not all(profile.numeric for profile in profiles):
        return
    values = np.unique(np.concatenate([profile.values for profile in profiles]))
    values = values[np.isfinite(values) & ~np.isin(values, np.array(vocabulary.CODES, dtype=float))]
    if len(values) > 2:
        low, high = values[0], values[-1]
        scales = [scale for scale in _SCALES if scale[0] <= low and high <= scale[1]][:4]
        raise AmbiguousInput(
            f"There are numbers from {low:g} to {high:g} in {words.listed(names)}. If they are ratings, what are the "
            "lowest and the highest that could be given? If they are not, choose none.",
            "bounds",
            (*dict.fromkeys(f"{a:g} {b:g}" for a, b in (*scales, (np.floor(low), np.ceil(high)))), ""),
        )


def are_wins(table: pd.DataFrame, options: Options) -> bool:
    """Whether the labels, or without them the verdicts, say win, tie or loss, and no class is named."""
    if options.unrated or options.given("positive", "classes", "bounds"):
        return False
    names = [name for name in table.columns[:200] if not has(name, vocabulary.ABOUT)]
    labels = [name for name in names if name == options.label or vocabulary.side(name) == "truth"]
    outputs = [name for name in names if name == options.flagged or names_output([name])]
    return any(_says_wins(Profile(table[name])) for name in labels or outputs)


def _says_wins(profile: Profile) -> bool:
    return len(set(map(points_of, profile.texts[:20])) - {None}) > 1


def find_ratings(finder: Finder) -> None:
    """The label is a number, and so is the judge's output, on any scale."""
    if "total" in finder.found:
        raise InputError("A table of N and K holds no ratings. Leave bounds or total out.")
    if "flagged" in finder.found:
        finder.found.setdefault("score", finder.found.pop("flagged"))
    names = [name for name in finder.free[:200] if not has(name, vocabulary.ABOUT)]
    names = [name for name in names if finder.profile(name).numeric or _says_wins(finder.profile(name))]
    finder.choose("label", "the true rating", [name for name in _named_for_truth(finder) if name in names])
    names = [name for name in names if name in finder.free and vocabulary.side(name) != "truth"]
    outputs = [name for name in names if names_output([name])]
    finder.choose("score", "the judge's output", outputs, names, optional=False)
    if "score" not in finder.found:
        raise InputError("Ratings need a column of numbers from the judge, and the file has none.")
    rated = [name for name in names if has(name, {"rating", "grade", "stars"}) or _NUMBERED.fullmatch(name)]
    finder.choose("label", "the true rating", (), [name for name in rated if name in finder.free])
