"""`read_systems`: the answers of several systems, as the one tally that `rank` takes."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

from quantlab.counts import Tally
from quantlab.counts.parts import single
from quantlab.loading.loaded import rows_of
from quantlab.loading.loader import load
from quantlab.readers.sources import Source


def read_systems(
    logs: Source | Sequence[Source] | Mapping[str, Source],
    labels: Source | Sequence[Source] | Mapping[str, Source] | None = None,
    *,
    scorer: str | None = None,
    task: str | None = None,
    unscored: Literal["leave out", "fail"] | None = None,
    epoch: int | str | None = None,
    doubled: Literal["raters", "leave out"] | None = None,
    label_id: str | None = None,
    label_system: str | None = None,
    only: str | None = None,
    **answers: Any,
) -> Tally:
    """Count the answers in evaluation logs, with the system as group and the prompt as cluster.

    Parameters
    ----------
    logs
        Logs of Inspect, promptfoo or lm-evaluation-harness, or tables with a row for each answer: one file or
        frame, a list of them, a folder, or `{system: file}`.
    labels
        People's labels: a table with the prompt's id, the system and a label, or a filled labelling sheet.
        Labels that match no answer, and answers that were labelled twice, are reported in warnings.
    scorer, task
        Which scorer is the judge, and which task is meant (or `"all"`). They are asked for if there are several.
    unscored
        Samples that errored or got no score stay as rows with no output. `"fail"` has the judge fail them.
    epoch
        Which epoch was labelled, if there are several and the labels do not say.
    doubled
        Whether labels of one answer that differ are from several `"raters"`, or are to be left out.
    label_id, label_system
        The columns of `labels` to join on, where their names do not say.
    only, **answers
        As for `read_predictions`, such as `label`, `combine`, `positive` and `bounds`. In a table, `group`
        names the system's column and `cluster` the prompt's.

    Returns
    -------
    Tally
        For `rank`, `difference` or `estimate`. Its `.notes` say what was read.

    Examples
    --------
    >>> answers = "id,model,judge\\n1,old,pass\\n1,new,pass\\n2,old,fail\\n2,new,pass"
    >>> read_systems(answers, labels="id,model,human\\n2,old,fail\\n2,new,fail")
    <Tally: 4 rows with verdicts, 2 labelled, 2 groups, 2 clusters>
    """
    answers |= {"scorer": scorer, "task": task, "unscored": unscored, "epoch": epoch, "doubled": doubled}
    found = load(
        logs,
        labels=labels,
        systems=True,
        texts=False,
        label_id=label_id,
        label_system=label_system,
        **answers,
    )
    for message in found.warnings:
        warnings.warn(message, UserWarning, stacklevel=2)
    return replace(rows_of(single(found.parts, only)[1]), notes=found.notes)
