"""Labelled rows that are no sample of the target."""

from quantlab.counts import Tally
from quantlab.designs.design import Design, Edges
from quantlab.errors import InputError


class Separate(Design):
    """Only the true and false positive rates carry over."""

    key = "separate"
    label = "From other data, or balanced by true class"
    example = "A test set, another period, or known positives and negatives."
    chosen = "from a separate sample"
    assumption = (
        "The classifier's true and false positive rates are the same in the target as in the labelled rows."
    )
    from_target = False

    def check(self, validation: Tally, target: Tally, edges: Edges) -> None:
        if validation.bounds is not None:
            raise InputError(
                "Ratings cannot be corrected with sampling 'separate'. How far a judge is off depends on what it "
                "rates, so its errors on other data do not carry over. Rate a sample of the rows being counted."
            )
        if validation.probability is not None:
            raise InputError(
                "Sampling 'separate' cannot use chances of being drawn. If the labelled rows come from the "
                "target, use 'by-probability'. If not, give each the weight 1 / chance, and no probability."
            )
