"""Columns that are named like a label or a verdict, and may hold something else."""

from quantlab.readers import vocabulary
from quantlab.readers.roles.finder import Finder, Profile
from quantlab.readers.values import UNSAVED
from quantlab.readers.vocabulary import class_key, has, names_output, only

PEOPLE = frozenset({"annotator", "rater", "coder", "reviewer", "expert", "human"})
RATERS = frozenset({"annotator", "rater", "coder"})
VERDICTS = frozenset({"pred", "predicted", "prediction", "verdict", "flagged"})
_OUTCOMES = frozenset({"is", "ok", "pass", "passed", "success", "correct", "accepted"})


def few_classes(finder: Finder, name: str) -> bool:
    profile = finder.profile(name)
    return 1 < len(profile.keys) <= min(len(finder.table) / 2, 20) and not profile.fractional


def is_pair(profile: Profile) -> bool:
    return {0, 1} <= set(vocabulary.signs(profile.keys).values())


def rivals_of(finder: Finder) -> list[str]:
    """The columns of yes and no whose names, such as "answer" or "result", could stand for either side."""
    names = [name for name in finder.free[:50] if vocabulary.side(name) is None and not names_output([name])]
    names = [name for name in names if vocabulary.names_role_only(name) or only(name, _OUTCOMES)]
    return [name for name in names if is_pair(finder.profile(name)) and few_classes(finder, name)]


def holds_no_classes(finder: Finder, name: str) -> bool:
    """Whether a column that is named for a side holds a setting, or says who or what did the judging."""
    profile = finder.profile(name)
    who, rivals = only(name, PEOPLE | {"name", "by"}), rivals_of(finder)
    if not profile.keys or UNSAVED in profile.texts:
        return False
    nameless = only(name, RATERS | {"grader", "evaluator"}) and not is_pair(profile)
    if rivals and not has(name, VERDICTS) and (profile.constant or nameless):
        return True
    if not (profile.constant or who) or class_key(finder.options.positive or "") in profile.keys:
        return False
    if is_pair(profile) or None not in vocabulary.signs(profile.keys).values():
        return False
    others = [finder.profile(other) for other in finder.table.columns[:50] if other != name]
    if who and profile.numeric:  # Raters 1, 2 and 3 beside a column of labels.
        return any(only(other, {"label", "annotation"}) for other in finder.free)
    return not any(other.keys & profile.keys for other in others if not other.constant)
