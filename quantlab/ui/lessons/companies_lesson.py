"""One false positive makes a company positive; then add correlation."""

from dataclasses import asdict

from quantlab import words
from quantlab.analyses.rollups.expected_shares import chance_flagged
from quantlab.plots.lesson_figures import companies
from quantlab.simulation.companies import Scenario
from quantlab.simulation.lessons import clean_companies
from quantlab.simulation.rollup_studies import expected_shares
from quantlab.ui import controls
from quantlab.ui.lessons.lesson import Lesson, LessonPicture

SHOWN, FPR = 25, 0.02
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def explore() -> LessonPicture:
    longest = controls.slider("Paragraphs in a company", "longest", 50, 5, 60, 1)
    correlation = controls.slider("Correlation within a company (ρ)", "correlation", 0.0, 0.0, 0.6, 0.05)
    scenario = Scenario(
        exponent=0, longest=longest, tpr=0.85, fpr=FPR, prevalence=0.02, correlation=correlation
    )
    counted, shares = float(chance_flagged(0, FPR, 0, longest)), expected_shares(scenario)
    truth, raw, corrected = (words.percent(share) for share in shares)
    shown = clean_companies(FPR, longest, SHOWN)
    return LessonPicture(
        sentence=f"Each paragraph passes 98% of the time, so all {longest} pass "
        f"0.98{str(longest).translate(_RAISED)} = {words.percent(1 - counted)} of the time. The company is "
        f"counted in the other **{words.percent(counted)}**.",
        remark=f"Now mix companies of every length from 0 to {longest}, and let 2% of the paragraphs be truly "
        f"positive. Then {truth} of the companies are truly positive, and {raw} are flagged. A correction that takes "
        f"paragraphs as independent says {corrected}{': too many' if correlation else ', rightly'}.",
        figure=companies(shown, shares, f"The mix of 0 to {longest} paragraphs"),
        title=f"{(shown.fp > 0).sum()} of {SHOWN} all-negative companies are counted: about {counted:.0%}",
        caption="Each line is a typical company, and each icon a paragraph. A framed one has a false alarm. In the "
        "mix, the classifier finds 85% of the positive paragraphs.",
        settings={"mode": "simulate", "classifier": "rates", **asdict(scenario)},
    )


LESSON = Lesson(
    name="Companies",
    question="A company counts as positive if any of its paragraphs is flagged. The classifier flags only 2% "
    "of negative paragraphs. **How often is a company with 50 paragraphs, all negative, counted?**",
    guesses={"2": "About 2%", "20": "About 20%", "64": "About 64%", "100": "Always"},
    right="64",
    explore=explore,
    hint="shorten the companies. Then add correlation: in the mix, the positives gather in a few "
    "companies, and the correction overshoots.",
    point="One false positive makes a company positive, and when true positives cluster, a correction that "
    "takes paragraphs as independent still counts too many.",
    formulas=[
        r"P(\text{flagged}) = 1 - (1 - q)^N",
        r"P(\text{positive}) = 1 - (1 - \text{PPV})^K \, \text{NPV}^{N - K}",
    ],
    explanation="A company has N paragraphs, each flagged with chance q (just β, if all are negative). The "
    "second formula is the correction, for a company with K flagged. Both take the paragraphs as independent. "
    "Labelling whole companies needs no such assumption.",
    tool="rollup",
    invitation="Simulate these companies",
)
