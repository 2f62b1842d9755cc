"""Finds the column of true labels, or the two columns of a rating."""

import re

from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import vocabulary
from quantlab.readers.limits import MAX_CLASSES
from quantlab.readers.roles.amounts import (
    find_count,
)
from quantlab.readers.roles.finder import Finder
from quantlab.readers.roles.lookalikes import (
    PEOPLE,
    RATERS,
    VERDICTS,
    few_classes,
    holds_no_classes,
    is_pair,
)
from quantlab.readers.tables import SAMPLE
from quantlab.readers.values import filled
from quantlab.readers.vocabulary import has, names_output, only, tokens

_OF_SOMETHING = re.compile(r"(true|actual|gold|ground truth) .+|(?!has |is ).+ (true|actual|gold|label)")
_NUMBERED = re.compile(rf"(?i)(?:{'|'.join(sorted(PEOPLE))})\d+")


def find_ratings(finder: Finder) -> None:
    """The label is a number, and so is the judge's output, on any scale."""
    if "total" in finder.found:
        raise InputError("A table of N and K holds no ratings. Leave out either total or bounds.")
    if "flagged" in finder.found:
        finder.found.setdefault("score", finder.found.pop("flagged"))
    numeric = [
        name for name in finder.free[:200] if finder.profile(name).numeric and not has(name, vocabulary.ABOUT)
    ]
    finder.take("label", [name for name in numeric if vocabulary.side(name) == "truth"], "the true rating")
    numeric = [name for name in numeric if name in finder.free and vocabulary.side(name) != "truth"]
    finder.take(
        "score", [name for name in numeric if names_output([name])], "the judge's output", optional=False
    )
    if "score" not in finder.found and not numeric:
        raise InputError(
            "With bounds, the file needs a column of numbers from the judge. Name it with score."
        )
    if "score" not in finder.found:
        raise AmbiguousInput(
            f"Which column holds the judge's output? {finder.shown(numeric)}.", "score", numeric
        )
    rated = [name for name in numeric if name in finder.free and has(name, {"rating", "grade", "stars"})]
    rated += [name for name in numeric if name in finder.free and _NUMBERED.fullmatch(name)]
    finder.confirm("label", rated, "Does one of these columns hold the true rating?")
    find_count(finder, {})


def find_label(finder: Finder) -> None:
    names = [
        name
        for name in finder.free
        if vocabulary.side(name) == "truth"
        and not has(name, vocabulary.ABOUT)
        and not finder.profile(name).fractional
    ]
    doubtful = [name for name in names if holds_no_classes(finder, name)]
    names = [name for name in names if name not in doubtful]
    names = [name for name in names if len(finder.profile(name).keys) <= MAX_CLASSES] or names
    names = [name for name in names if finder.profile(name).signed] or names
    plain = [name for name in names if vocabulary.names_role_only(name) and not has(name, {"disease"})]
    sure = [name for name in plain if has(name, vocabulary.TRUTH | {"test"})]
    # "true_sentiment" and "toxicity_label" say of what; "real_estate" and "has_label" are about something else.
    clear = [name for name in names if _OF_SOMETHING.fullmatch(" ".join(tokens(name)))]
    best = (
        sure
        or [name for name in names if name in plain + clear and has(name, vocabulary.TRUTH)]
        or plain
        or clear
    )
    best = best or [name for name in finder.free if tokens(name) in (("class",), ("disease",))]
    if any(only(name, RATERS) for name in best) and any(has(name, VERDICTS) for name in finder.free):
        best = list(dict.fromkeys(best + plain))  # Beside a label and a verdict, it may say who labelled.
    finder.take("label", best, "the true label")
    scored = {word for name in finder.free if has(name, vocabulary.SCORE) for word in tokens(name)}
    names += [
        n
        for n in finder.free
        if n not in names
        and only(n, scored - vocabulary.SCORE - vocabulary.PREDICTION | {"is"})
        and finder.profile(n).binary
        and finder.profile(n).signed
    ]
    names += [name for name in finder.free if name not in names and _NUMBERED.fullmatch(name)]
    if doubtful and not names:
        others = [name for name in finder.free[:50] if vocabulary.side(name) != "prediction"]
        names = [name for name in others if name not in doubtful and few_classes(finder, name)] + doubtful
    finder.confirm("label", names, "Does one of these columns hold the true label?")


def doubtful_label(finder: Finder) -> dict[str, str]:
    """With no label found: a partly filled column of yes and no, or of the verdicts' own classes."""
    if not finder.open("label") or finder.options.bounds is not None or "total" in finder.found:
        return {}
    said = finder.profile(finder.found["flagged"]).keys if "flagged" in finder.found else set()
    for name in finder.free[:50]:
        profile = finder.profile(name)
        classes = is_pair(profile) or len(profile.keys & said) > 1
        if classes and few_classes(finder, name) and not filled(finder.table[name].head(SAMPLE)).all():
            return {"label": name}
    return {}
