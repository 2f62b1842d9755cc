"""Finds the classifier's output: its score, its score for each class, or its verdict."""

import re

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.counts.names import likely_roles
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import vocabulary
from quantlab.readers.limits import MAX_CLASSES
from quantlab.readers.roles.finder import Finder
from quantlab.readers.roles.lookalikes import (
    VERDICTS,
    holds_no_classes,
    is_pair,
    rivals_of,
)
from quantlab.readers.tables import SAMPLE
from quantlab.readers.values import distinct
from quantlab.readers.vocabulary import class_key, has, names_output, only, tokens

_VAGUE = frozenset({"margin", "decision", "odds"})
_OF_MODELS = vocabulary.PREDICTION | {"function", "value", "svm", "log"}
_PIPELINES = re.compile(r"LABEL_\d+|POSITIVE|NEGATIVE|NEUTRAL")
_PERFECT = 50
"""From so many rows up, labels that never differ from the verdicts are suspect."""


def class_named(name: str) -> str:
    """What is left of a score column's name: "yes" of ".pred_yes"."""
    left = [
        word
        for word in tokens(re.sub(r"(?i)^(p|prob)(?=\d$)", "", name))
        if word not in vocabulary.SCORE | vocabulary.PREDICTION | vocabulary.FILLER
    ]
    return class_key(" ".join(word for word in left if word not in vocabulary.PERCENT | {"y", "label", "of"}))


def find_score(finder: Finder) -> dict[str, str]:
    if not finder.open("score") or "flagged" in finder.found:
        return {}
    labels = finder.profile(finder.found["label"]).keys if "label" in finder.found else set()
    names = []
    for name in finder.free:
        side = vocabulary.side(name)
        called = (
            (has(name, vocabulary.SCORE - _VAGUE) or (has(name, _VAGUE) and only(name, _VAGUE | _OF_MODELS)))
            and not has(name, vocabulary.ABOUT)
            and not has(name, vocabulary.TRUTH - {"true"})
        )
        hinted = side == "prediction" or class_key(name) in labels | {"0", "1"}
        if (called and (finder.profile(name).numeric or finder.profile(name).numbers >= 10)) or (
            hinted and not has(name, vocabulary.ABOUT) and finder.profile(name).fractional
        ):
            names.append(name)
    # A score that never varies, beside one or a verdict that does, is a setting such as top_p.
    if any(names_output([name]) and len(finder.profile(name).keys) > 1 for name in finder.free):
        names = [name for name in names if not finder.profile(name).constant]
    by_class = {class_named(name): name for name in names}
    if (
        len(by_class) == len(names) > 1
        and "" not in by_class
        and _one_for_each_class(finder, by_class, labels)
    ):
        if finder.options.classes is not None:
            finder.take("flagged", _not_the_likeliest(finder, by_class), "the verdict")
        if "flagged" in finder.found:
            return {}
        finder.found["score"] = names[-1]
        return by_class
    if finder.options.classes is not None:
        return {}
    if len(names) == 1 and not vocabulary.names_role_only(names[0]) and not finder.profile(names[0]).shares:
        names += [name for name in finder.free[:50] if name not in names and finder.profile(name).shares]
    finder.take("score", names, "the score")
    return {}


def _not_the_likeliest(finder: Finder, by_class: dict[str, str]) -> list[str]:
    """The columns of verdicts that the scores would misstate, as where each class has a threshold of its own."""
    scores = np.column_stack([finder.profile(name).values for name in by_class.values()])
    places, found = {key: at for at, key in enumerate(by_class)}, []
    for name in finder.free:
        if has(name, VERDICTS) and not finder.profile(name).fractional:
            codes, texts = distinct(finder.table[name].head(SAMPLE))
            said = np.array([places.get(class_key(text), -1) for text in texts])[codes]
            if ((scores[np.arange(len(said)), said] < scores.max(1)) & (said >= 0)).any():
                found.append(name)
    return found


def _one_for_each_class(finder: Finder, by_class: dict[str, str], labels: set[str]) -> bool:
    """Unlike two models' scores, the classes' probabilities add up to one."""
    sums = np.sum([finder.profile(name).values for name in by_class.values()], axis=0)
    sums = sums[np.isfinite(sums)]
    if sums.size and any(np.allclose(sums, whole, rtol=0.02) for whole in (1, 100)):
        return True
    named = set(by_class) <= labels or set(vocabulary.signs(by_class).values()) == {0, 1}
    return named and all(has(name, {"logit", "logits"}) for name in by_class.values())


def find_verdict(finder: Finder, per_class: dict[str, str]) -> None:
    if per_class:
        return
    label = finder.profile(finder.found["label"]) if "label" in finder.found else None
    scored = "score" in finder.found

    def classes(name: str) -> bool:
        profile = finder.profile(name)
        return bool(profile.keys) and not profile.fractional and len(profile.keys) <= MAX_CLASSES

    def fits(name: str) -> bool:
        return finder.profile(name).signed or bool(label and label.keys & finder.profile(name).keys)

    free = [name for name in finder.free if not has(name, vocabulary.ABOUT)]
    names = [
        name for name in free if names_output([name]) and vocabulary.side(name) != "truth" and classes(name)
    ]
    # A column "model" or "judge" may as well say which one it was.
    sure = [name for name in names if not only(name, {"model", "judge", "llm", "classifier", "name"})]
    sure = [name for name in sure if not holds_no_classes(finder, name)]
    names = list(filter(fits, names)) or (sure if label is None or not scored else [])
    if settings := [name for name in names if rivals_of(finder) and holds_no_classes(finder, name)]:
        names = [name for name in names if name not in settings]
    plain = list(filter(vocabulary.names_role_only, names)) or [
        n for n in names if has(n, VERDICTS | {"label"})
    ]
    # Beside "gold", a pipeline's "label" is its verdict.
    labels = [
        name for name in free if has(name, {"label"}) and classes(name) and (label is None or fits(name))
    ]
    labels = [
        name for name in labels if label or (finder.open("label") and not finder.profile(name).constant)
    ]
    if scored:
        finder.take("flagged", plain or (labels if _winning(finder, labels) else []), "the verdict")
    else:
        finder.take("flagged", plain, "the verdict", optional=False)
        names = list(dict.fromkeys(names + labels + (rivals_of(finder) + settings if settings else [])))
        finder.confirm("flagged", names, "Does one of these columns hold the classifier's verdict?")


def _winning(finder: Finder, names: list[str]) -> bool:
    """Whether the scores could be those of the class that won: none of these lies under 1/classes."""
    scores = finder.profile(finder.found["score"]).values
    scores, classes = scores[np.isfinite(scores)], len(finder.profile(names[0]).keys) if names else 0
    whole = 100 if scores.max(initial=0) > 10 else 1
    return bool(scores.size and scores.min() >= whole / max(classes, 2) and scores.max() <= whole)


def check_pipeline(finder: Finder) -> None:
    """A column called `label` may be the classifier's own, which would make it look perfect."""
    name, score = finder.found.get("label", ""), finder.found.get("score", "")
    if not has(name, {"label"}) or has(name, vocabulary.TRUTH) or finder.options.label is not None:
        return
    if not score or not finder.open("flagged"):
        return
    codes, texts = distinct(finder.table[name].head(SAMPLE))
    scores, profile = finder.profile(score).values, finder.profile(name)
    scored = np.isfinite(scores) if scores.size else np.zeros(len(codes), dtype=bool)
    if not scored.any() or any(vocabulary.is_blank(texts[code]) for code in set(codes[scored])):
        return
    question = "Is this column the classifier's verdict, and not the truth?"
    spelled = all(map(_PIPELINES.fullmatch, profile.texts))
    if _winning(finder, [name]) and (scores[scored].max() <= 1 or not profile.numeric):
        if not spelled:
            finder.confirm(
                "flagged", [name], f"Every score is high, as when it is the winning class's. {question}"
            )
        finder.found["flagged"] = finder.found.pop("label")
        return
    # A class that never won is not in the file, so a winning score may be lower than these classes allow.
    middles = pd.Series(scores[scored]).groupby(codes[scored]).median()
    if (
        not profile.numeric
        and finder.profile(score).shares
        and middles.min() > 0.5
        and scores[scored].min() > 0.15
    ):
        finder.confirm(
            "flagged", [name], f"Scores are high in every class, as when they are the winner's. {question}"
        )
    above = scores > 0.5
    if (
        len(codes) >= _PERFECT
        and codes.max() == 1
        and len(set(zip(codes, above, strict=True))) == 2
        and 0 < above.mean() < 1
    ):
        finder.confirm("flagged", [name], f"The labels agree with the scores at 0.5 in every row. {question}")


def ask_for_output(finder: Finder) -> None:
    """No name says where the classifier's output is."""
    free = finder.free[:50]
    if len(finder.table) > SAMPLE:
        late = [name for name in free if names_output([name]) and not finder.profile(name).texts]
        finder.confirm(
            "score", late, f"The first {SAMPLE:,} rows have no score. Do later ones, in one of these?"
        )
    scores = [name for name in free if finder.profile(name).numeric and not finder.profile(name).binary]
    amounts = [name for name in scores if likely_roles([name]) or has(name, vocabulary.AREA)]
    scores = [name for name in scores if name not in amounts]
    verdicts = [
        name
        for name in free
        if 0 < len(finder.profile(name).keys) <= MAX_CLASSES and name not in scores + amounts
    ]
    if (
        scores
        and finder.open("score")
        and (any(finder.profile(name).fractional for name in scores) or not verdicts)
    ):
        raise AmbiguousInput(
            f"Which column holds the classifier's score? {finder.shown(scores)}.", "score", (*scores, "")
        )
    if finder.options.label is None and has(label := finder.found.get("label", ""), {"label"}):
        verdicts.append(label)
    verdicts.sort(key=lambda name: not is_pair(finder.profile(name)))
    if verdicts and finder.open("flagged") and len(finder.table) > 1:
        question = f"Which column holds the classifier's verdict? {finder.shown(verdicts)}."
        raise AmbiguousInput(question, "flagged", verdicts)
    raise InputError(
        "No confusion matrix was found, and no column with the classifier's score or verdict. The columns are "
        f"{words.listed(finder.table.columns, most=10)}."
    )
