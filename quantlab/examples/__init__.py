"""Built-in examples, so that no page opens empty. Each carries the answer to how its labels were chosen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from typing import Any

from quantlab.counts import ConfusionMatrix, Counts
from quantlab.counts.parts import Part
from quantlab.designs import Sampling
from quantlab.examples import simulated
from quantlab.readers import EVERY_CLASS, Reading, read_file


@dataclass(frozen=True)
class Example:
    """Either a CSV file with a `split` column, or a matrix and two counts."""

    title: str
    about: str
    counted: str
    """The class that is counted, in words."""
    sampling: Sampling
    source: Callable[[], bytes] | Part
    labelled: str = "rows"
    """Whether single "rows" or whole "entities" were labelled."""
    answers: Mapping[str, Any] = field(default_factory=dict)
    """What the reader would ask about the file."""
    size: float | None = None
    """All the rows to count, in the unit that people report."""
    unit: str = ""
    covariates: tuple[str, ...] = ()
    """The columns of its regression."""

    @cached_property
    def csv(self) -> bytes | None:
        return None if isinstance(self.source, Part) else self.source()

    @cached_property
    def reading(self) -> Reading:
        return (
            Reading(parts={"": self.source})
            if isinstance(self.source, Part)
            else read_file(self.csv or b"", **self.answers)
        )


EXAMPLES = {
    "editorials": Example(
        "Newspaper editorials (real)",
        "Which sentences of 500 New York Times editorials are negative in tone? The labels are by Hutto and "
        "Gilbert's raters (VADER, 2014, MIT licence), the scores by a logistic regression.",
        "negative sentences",
        "random",
        files(__name__).joinpath("editorials.csv").read_bytes,
    ),
    "politeness": Example(
        "Polite requests, for a regression (real)",
        "Which of 5,480 requests are polite, and what goes with that? The labels are by the crowd workers of the "
        "Stanford Politeness Corpus, and 500 of them are kept. The verdicts are GPT-4o's (Gligoric, MIT licence).",
        "polite requests",
        "random",
        files(__name__).joinpath("politeness.csv").read_bytes,
        answers={"flagged": "gpt4o"},
        covariates=("hedge", "first_person_plural"),
    ),
    "santa-clara": Example(
        "Santa Clara antibody survey (real)",
        "50 of 3,330 people tested positive for COVID-19 antibodies in April 2020 (Bendavid and others), "
        "with the test's record as Gelman and Carpenter give it.",
        "people with antibodies",
        "separate",
        Part(validation=ConfusionMatrix(tp=103, fp=2, fn=19, tn=399), target=Counts(flagged=50, total=3330)),
    ),
    "land-cover": Example(
        "Map of forest change (published example)",
        "The worked example of Olofsson, Foody, Herold, Stehman, Woodcock and Wulder (2014), “Good practices for "
        "estimating area and assessing accuracy of land change”: 640 pixels checked, of a map of 900,000 hectares.",
        "every class of the map",
        "by-prediction",
        files(__name__).joinpath("land_cover.csv").read_bytes,
        answers={"positive": EVERY_CLASS},
        size=900_000,
        unit="hectares",
    ),
    "paragraphs": Example(
        "Paragraph classifier (made up)",
        "The confusion matrix from the blog post on company rollups, with a made-up count of 400 in 1,000.",
        "paragraphs on the topic",
        "separate",
        Part(validation=ConfusionMatrix(tp=135, fp=15, fn=30, tn=70), target=Counts(flagged=400, total=1000)),
    ),
    "judge": Example(
        "LLM judge (simulated)",
        "Simulated verdicts of a lenient judge on 500 answers, and true labels for 100 more.",
        "answers that pass",
        "random",
        simulated.judge,
    ),
    "rare": Example(
        "Rare class, balanced labels (simulated)",
        "Simulated scores for 20,000 rows of which 2% are positive, and 250 labelled rows of each class.",
        "the rare class",
        "separate",
        simulated.rare,
    ),
    "months": Example(
        "Complaints by month (simulated)",
        "Simulated scores for 24 months of reviews. The classifier's errors differ from month to month.",
        "complaints",
        "random",
        simulated.months,
    ),
    "companies": Example(
        "Companies and topics (simulated)",
        "Simulated scores for the paragraphs of 800 companies on three topics; 200 more are labelled whole.",
        "paragraphs on the topic",
        "random",
        simulated.companies,
        labelled="entities",
    ),
}
