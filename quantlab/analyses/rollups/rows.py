"""What the labelled rows say about single rows, for the methods that start from a matrix."""

from dataclasses import replace

import numpy as np

from quantlab.counts import Tally
from quantlab.diagnostics import Diagnostic
from quantlab.engine.auto import auto
from quantlab.study import Study


def row_diagnostics(study: Study, rng: np.random.Generator) -> tuple[Diagnostic, ...]:
    """What `estimate` would warn of, for the share of rows."""
    if study.scores and not study.design.mirrors_target and isinstance(study.target, Tally):
        pooled = replace(study, validation=study.scores[0].pooled, target=study.target.pooled)
    else:
        pooled = replace(study, validation=study.matrix, target=study.counts.pooled)
    return auto(replace(pooled, by_group=False, threshold=study.cut), rng).diagnostics
