"""The shares of several classes at once. They sum to one."""

from quantlab import words
from quantlab.diagnostics import Code, Diagnostic
from quantlab.engine.classes.drawn import drawn_classes
from quantlab.engine.classes.em import em_classes
from quantlab.engine.classes.fit import ClassFit
from quantlab.engine.classes.inverted import Carried, inverted_classes, inverted_in_each_group
from quantlab.engine.one_by_one import each_group_shows_every_class
from quantlab.errors import InputError
from quantlab.study import Study

CLASS_METHODS = ("auto", "direct", "em")


def fit_classes(method: str, study: Study) -> ClassFit:
    """The fit that `method` gives for a study that keeps several classes."""
    if not isinstance(method, str) or method not in CLASS_METHODS:
        raise InputError(
            f"For several classes, method must be one of {words.listed(CLASS_METHODS)}, not {method!r}. The "
            "other methods count one class against the rest."
        )
    if method == "em":
        return em_classes(study)
    if study.design.from_target and (study.grouped or not study.by_group or method == "direct"):
        return drawn_classes(study)
    if method == "direct":
        raise InputError(
            f"Method 'direct' needs labels that were drawn from the target, and sampling {study.sampling!r} has "
            "none. Use method 'auto'."
        )
    if study.scope == "rows":
        raise InputError(
            "Scope 'rows' for each group needs labels from each group. Give the labelled rows their group."
        )
    if not study.by_group:
        return inverted_classes(study)
    if each_group_shows_every_class(study):
        return inverted_in_each_group(study)
    code = Code.TOO_FEW_OWN_LABELS if study.grouped else Code.SHARED_MATRIX
    return inverted_classes(study).noting(Diagnostic(code))


def methods_for(study: Study) -> tuple[str, ...]:
    """Those that differ from each other, and can take this study."""
    return ("auto", "em") if Carried(study).has_probabilities and study.scope != "rows" else ("auto",)
