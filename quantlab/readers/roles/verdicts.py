"""Finds the classifier's output: its score, its score for each class, or its verdict."""

import re

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.counts.design_columns import role_named
from quantlab.counts.spec import NO_CLASSIFIER
from quantlab.errors import InputError
from quantlab.readers import vocabulary
from quantlab.readers.limits import MAX_CLASSES
from quantlab.readers.roles.finder import VERDICTS, Finder
from quantlab.readers.tables import SAMPLE
from quantlab.readers.values import distinct
from quantlab.readers.vocabulary import class_key, has, names_output, only, tokens

_VAGUE = frozenset({"margin", "decision", "odds"})
_OF_MODELS = vocabulary.PREDICTION | {"function", "value", "svm", "log"}
_OF_JUDGES = frozenset({"model", "system", "judge", "llm", "classifier", "name"})
_OF_CLASSES = frozenset({"class", "category", "classification"})
_PIPELINES = re.compile(r"LABEL_\d+|POSITIVE|NEGATIVE|NEUTRAL")
_PERFECT = 50
"""From so many rows up, labels that never differ from the verdicts are suspect."""


class NoOutput(InputError):
    """A table has no column with a classifier's output."""


def class_named(name: str) -> str:
    """What is left of a score column's name: "yes" of ".pred_yes"."""
    left = [
        word
        for word in tokens(re.sub(r"(?i)^(p|prob)(?=\d$)", "", name))
        if word not in vocabulary.SCORE | vocabulary.PREDICTION | vocabulary.FILLER
    ]
    return class_key(" ".join(word for word in left if word not in vocabulary.PERCENT | {"y", "label", "of"}))


def find_score(finder: Finder) -> None:
    if not finder.open("score") or "flagged" in finder.found:
        return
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
            finder.choose("flagged", "the verdict", _not_the_likeliest(finder, by_class))
        if "flagged" not in finder.found:
            finder.found["score"], finder.per_class = names[-1], by_class
        return
    if finder.options.classes is not None:
        return
    if len(names) == 1 and not vocabulary.names_role_only(names[0]) and not finder.profile(names[0]).shares:
        names += [name for name in finder.free[:50] if name not in names and finder.profile(name).shares]
    finder.choose("score", "the score", names)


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


def find_verdict(finder: Finder) -> None:
    if finder.per_class:
        return
    profile, scored = finder.profile, "score" in finder.found
    label = profile(finder.found["label"]) if "label" in finder.found else None

    def classes(name: str) -> bool:
        return 0 < len(profile(name).keys) <= MAX_CLASSES and not (
            profile(name).fractional or profile(name).prose
        )

    def fits(name: str) -> bool:
        return profile(name).signed or bool(label and label.keys & profile(name).keys)

    free = [name for name in finder.free if not has(name, vocabulary.ABOUT)]
    named = [
        name for name in free if names_output([name]) and vocabulary.side(name) != "truth" and classes(name)
    ]
    settings = [name for name in named if finder.holds_no_classes(name)]
    # A column "model" or "judge" may as well say which one it was.
    unfit = [name for name in named if name not in settings and not only(name, _OF_JUDGES)]
    names = list(filter(fits, named)) or (unfit if label is None or not scored else [])
    either = finder.either_side() if settings else []
    names = [name for name in names if not (either and name in settings)]
    plain = list(filter(vocabulary.names_role_only, names)) or [
        n for n in names if has(n, VERDICTS | {"label"})
    ]
    # Beside "gold", a pipeline's "label" is its verdict.
    labels = [name for name in free if has(name, {"label"}) and classes(name)]
    labels = list(filter(fits, labels)) if label else [name for name in labels if finder.open("label")]
    if scored:
        finder.choose("flagged", "the verdict", plain or (labels if _winning(finder, labels) else []))
        return
    # A name such as "flagged" or "test" has other uses, so any column named for classes is its rival.
    if label and len(plain) == 1 and not has(plain[0], vocabulary.PREDICTION | {"verdict"}):
        rivals = [name for name in free if name not in plain and has(name, _OF_CLASSES) and profile(name).few]
        plain += [
            name for name in rivals if profile(name).keys <= label.keys and vocabulary.side(name) != "truth"
        ]
    hinted = names + labels + (either + settings if either else [])
    finder.choose("flagged", "the classifier's verdict", plain, hinted, optional=False)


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
    winning = _winning(finder, [name]) and (scores[scored].max() <= 1 or not profile.numeric)
    if winning and all(map(_PIPELINES.fullmatch, profile.texts)):
        finder.found["flagged"] = finder.found.pop("label")
        return
    # A class that never won is not in the file, so a winning score may be lower than these classes allow.
    lowest_median = pd.Series(scores[scored]).groupby(codes[scored]).median().min()
    high = (
        not profile.numeric
        and finder.profile(score).shares
        and lowest_median > 0.5
        and scores[scored].min() > 0.15
    )
    pairs = set(zip(codes[scored], scores[scored] > 0.5, strict=True))
    perfect = len(codes) >= _PERFECT and len(pairs) == len(dict(pairs)) == len(set(dict(pairs).values())) == 2
    if winning or high or perfect:
        why = "its classes agree with the scores in every row" if perfect else "every class has high scores"
        finder.choose(
            "flagged", f"the classifier's own verdict and not the truth, given that {why}", (), [name]
        )


def ask_for_output(finder: Finder) -> None:
    """No name says where the classifier's output is."""
    profile = finder.profile
    free = [
        name for name in finder.free[:50] if role_named(name) != "weight" and not has(name, vocabulary.AREA)
    ]
    if len(finder.table) > SAMPLE:
        late = [name for name in free if names_output([name]) and not profile(name).texts]
        finder.choose("score", f"the score, though the first {SAMPLE:,} rows have none", (), late)
    about = [name for name in free if has(name, vocabulary.ABOUT)]  # Such as a setting, or an id.
    unfit = [
        name
        for name in about
        if profile(name).constant or not (profile(name).few or profile(name).fractional)
    ]
    free = [name for name in free if name not in unfit]
    scores = [
        name for name in free if profile(name).numeric and not profile(name).binary and not role_named(name)
    ]
    verdicts = [
        name for name in free if 0 < len(profile(name).keys) <= MAX_CLASSES and not profile(name).prose
    ]
    verdicts = [name for name in verdicts if name not in scores]
    if not verdicts or any(profile(name).fractional for name in scores):
        finder.choose("score", "the classifier's score", (), scores)
    if finder.options.label is None and has(label := finder.found.get("label", ""), {"label"}):
        verdicts.append(label)
    if len(finder.table) > 1:
        finder.choose(
            "flagged",
            "the classifier's verdict",
            (),
            sorted(verdicts, key=lambda name: not profile(name).pair),
        )
    if labels := finder.columns("label"):
        found = f"It has true labels in {words.listed(labels)}"
        way_out = "Give the classifier's rows as well, and the labels are joined to them by id. "
    else:
        found, way_out = "No confusion matrix was found", ""
    raise NoOutput(
        f"{found}, and no column with the classifier's score or verdict. The columns are "
        f"{words.listed(finder.table.columns, most=10)}. {way_out}To go by labels alone, give flagged as "
        f"{NO_CLASSIFIER!r}."
    )
