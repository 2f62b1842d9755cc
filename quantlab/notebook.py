"""Any result as a figure or as a report. Plotly loads when one of the two is first called."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import pandas as pd

from quantlab.analyses.thresholds.operating_point import OperatingPoint
from quantlab.errors import InputError
from quantlab.planning.plan_result import Plan
from quantlab.readers.saving import write_file
from quantlab.results.value_types import Difference, Estimate

if TYPE_CHECKING:
    import plotly.graph_objects as go

Result: TypeAlias = Estimate | Difference | OperatingPoint | Plan | pd.DataFrame


def plot(result: Result) -> "go.Figure":
    """The picture of a result, as the dashboard draws it.

    Parameters
    ----------
    result
        What any analysis returns. A table may be filtered or sorted first, but must keep its columns and its
        `.attrs`.

    Returns
    -------
    plotly.graph_objects.Figure
        A notebook shows it as it is. Elsewhere, call its `show` or `write_html`.

    Examples
    --------
    >>> from quantlab import ConfusionMatrix, Counts, estimate
    >>> matrix = ConfusionMatrix(tp=135, fp=15, fn=30, tn=70)
    >>> figure = plot(estimate(matrix, Counts(flagged=400, total=1000), sampling="separate"))
    >>> [trace.text[0] for trace in figure.data if trace.text]
    ['34.8%', '40.0%']
    """
    from quantlab.plots.any_result import view_of

    return next(iter(view_of(result).figures.values()))()


def report(result: Result, path: str | os.PathLike[str]) -> Path:
    """Save a result as one HTML file, with its words, warnings, method, figures and tables.

    The file opens without a network. It is about 5 MB, since it carries Plotly's script.

    Parameters
    ----------
    result
        What any analysis returns.
    path
        The file to write. One that exists is replaced.

    Returns
    -------
    pathlib.Path
        The file that was written.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from quantlab import ConfusionMatrix, Counts, estimate
    >>> matrix = ConfusionMatrix(tp=135, fp=15, fn=30, tn=70)
    >>> result = estimate(matrix, Counts(flagged=400, total=1000), sampling="separate")
    >>> with TemporaryDirectory() as folder:
    ...     "Corrected share: 34.8%" in report(result, f"{folder}/share.html").read_text("utf-8")
    True
    """
    from quantlab.plots.any_result import report_of

    if not isinstance(path, str | os.PathLike):
        raise InputError(f"path must name the file to write, such as 'report.html', not {path!r}.")
    file = Path(path).expanduser()
    write_file(file, report_of(result).encode())
    return file
