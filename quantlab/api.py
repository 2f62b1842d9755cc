"""The names that `quantlab` exports."""

from quantlab.analyses.accuracy import evaluate
from quantlab.analyses.classes import estimate_classes
from quantlab.analyses.differences import difference
from quantlab.analyses.groups import estimate_groups
from quantlab.analyses.judges import compare_judges
from quantlab.analyses.ranks.judge import agreement
from quantlab.analyses.ranks.ranking import rank
from quantlab.analyses.regression.regress import regress
from quantlab.analyses.rollups.entity_share import rollup
from quantlab.analyses.rollups.many_topics import rollup_topics
from quantlab.analyses.share import estimate
from quantlab.analyses.thresholds.choice import choose_threshold
from quantlab.analyses.time.monitor import monitor
from quantlab.analyses.time.trend import trend
from quantlab.counts import ConfusionMatrix, Counts, Tally, tally
from quantlab.counts.frames import tally_topics
from quantlab.errors import AmbiguousInput, InputError
from quantlab.loading import File, load
from quantlab.loading.answers_by_system import read_systems
from quantlab.notebook import plot, report
from quantlab.planning.plan import plan_labels
from quantlab.readers.public import read_confusion_matrices, read_confusion_matrix, read_predictions
from quantlab.readers.tally_file import write_tally
from quantlab.results.result_tables import covariance
from quantlab.results.value_types import Estimate
from quantlab.sheets import draw_sheet, read_sheet, write_sheet
from quantlab.simulation.experiments.compare import compare_methods
from quantlab.theory import bias, counting_error, mse, variance

__all__ = [
    "AmbiguousInput",
    "ConfusionMatrix",
    "Counts",
    "Estimate",
    "File",
    "InputError",
    "Tally",
    "agreement",
    "bias",
    "choose_threshold",
    "compare_judges",
    "compare_methods",
    "counting_error",
    "covariance",
    "difference",
    "draw_sheet",
    "estimate",
    "estimate_classes",
    "estimate_groups",
    "evaluate",
    "load",
    "monitor",
    "mse",
    "plan_labels",
    "plot",
    "rank",
    "read_confusion_matrices",
    "read_confusion_matrix",
    "read_predictions",
    "read_sheet",
    "read_systems",
    "regress",
    "report",
    "rollup",
    "rollup_topics",
    "tally",
    "tally_topics",
    "trend",
    "variance",
    "write_sheet",
    "write_tally",
]
