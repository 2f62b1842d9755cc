"""A plan for labelling, and how it reads."""

from dataclasses import dataclass, field

import pandas as pd

from quantlab import words
from quantlab.results.notebook_cards import Card
from quantlab.sheets import NO_OUTPUT_BAND, SheetOrder, band_names, group_name

TITLES = {
    "by-prediction": "Drawn by prediction",
    "random": "Drawn at random",
    "separate": "From other data, by true class",
    "by-stratum": "Drawn group by group",
    "by-probability": "Drawn by weight and doubt",
    "labels-alone": "Labels alone, no classifier",
}


@dataclass(frozen=True, kw_only=True)
class Worse:
    """What becomes of a plan from a guess if the classifier is somewhat worse."""

    tpr: float
    fpr: float
    margin: float
    """What the planned labels then give."""
    labels: int | None
    """What the planned margin then takes. None if it is out of reach."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Plan(SheetOrder, Card):
    """How many labels to draw from the target, how, and the interval to expect from them."""

    margin: float
    """Half the expected interval's width. Where the question has several answers, the widest's."""
    low: float
    high: float
    prevalence: float
    """The true share that the plan assumes."""
    floor: float
    """The margin with every target row labelled. It is 0 for entities, since a rollup is about exactly those."""
    designs: pd.DataFrame = field(repr=False)
    """The same question under each design: design, labels, margin, bands, allocation. Empty if out of reach."""
    curve: pd.DataFrame = field(repr=False)
    """The margin against the budget: design, labels, margin."""
    next_round: int
    """How many of `labels` to do before planning again."""
    worse: Worse | None = None
    """For a plan from a guess."""
    margin_so_far: float | None = None
    still_open: int = 0
    """The rows of earlier sheets that have no label yet."""
    of_list: bool = False
    """Whether it draws from a list of entities, with any topics as its groups."""

    @property
    def unit(self) -> str:
        """What `labels` counts."""
        return "entities" if self.labelled == "entities" or self.of_list else "rows"

    @property
    def subject(self) -> str:
        """What the margin is for, as the end of a sentence. Empty for one share or mean."""
        if self.question == "overall":
            return " for every class" if self.outcome == "classes" else ""
        if self.of_list:
            return " for every topic"
        return " for every group" if self.question == "groups" else " for every difference"

    def in_words(self, margin: float) -> str:
        """A margin on this plan's scale."""
        return margin_words(margin, self.outcome)

    @property
    def standing(self) -> str:
        """Where the labels so far stand, and what more would give. Empty before the first round."""
        if self.margin_so_far is None:
            return ""
        have = words.rows(self.labels_so_far, "label")
        if self.labelled == "entities":
            have = f"{self.labels_so_far:,} labelled {'entity' if self.labels_so_far == 1 else 'entities'}"
        bound = f" or less{self.subject}" if self.subject else ""
        level = "" if self.confidence_level == 0.95 else f" at {words.level(self.confidence_level)}"
        now, wanted = f"{self.in_words(self.margin_so_far)}{bound}{level} from {have}.", self.wanted_margin
        if wanted is not None and self.floor < wanted < self.margin and self.still_open:
            left = words.rows(self.still_open)
            return f"{now} Label on down the earlier sheets, which have {left} still open."
        if wanted is None or self.margin > wanted:
            more = f" {words.number(self.labels)} more would give about {self.in_words(self.margin)}."
            return now + more if self.labels else now
        asked = f"±{wanted if self.outcome == 'rating' else 100 * wanted:.3g}"
        if not self.labels:
            return f"{now} That reaches {asked}."
        return f"{now} About {words.number(self.labels)} more would reach {asked}."

    @property
    def advice(self) -> tuple[str, ...]:
        """What a worse classifier would need, and when to look again."""
        said, worse = [], self.worse
        if worse:
            then = "is out of reach" if worse.labels is None else f"takes {words.number(worse.labels)}"
            said.append(
                f"The rates are a guess. If the classifier is somewhat worse (sensitivity {words.percent(worse.tpr)}, "
                f"specificity {words.percent(1 - worse.fpr)}), these labels give {margin_words(worse.margin)}, and "
                f"{margin_words(self.wanted_margin or self.margin)} {then}."
            )
        if self.next_round < self.labels:
            which = "further" if self.labels_so_far else "first"
            said.append(
                f"Start with a {which} round of {words.number(self.next_round)}, from the top of the sheet, and "
                "plan again: those labels will tell how many are really needed, and they all count."
            )
        if self.labels and self.still_open:
            if self.band_factors:
                then = "they are the heavier rows, so label on down the earlier ones first"
            else:
                then = "labelling on down the earlier ones counts too"
            said.append(
                f"Still unlabelled on the earlier sheets: {words.number(self.still_open)}. A new sheet "
                f"leaves those out, and {then}."
            )
        return tuple(said)

    @property
    def division(self) -> str:
        """The allocation in words."""
        if self.labelled == "clusters":
            return f"{words.number(self.allocation[0])} whole clusters, at random"
        if self.band_factors:
            return f"{words.number(self.labels)} by weight and doubt"
        names = self.band_names or ("at random",)
        if self.groups is not None:
            bands = self.band_names or ("",)
            names = tuple(f"of {group_name(group)} {band}".strip() for group in self.groups for band in bands)
        return _in_words(self.allocation, names)

    def __str__(self) -> str:
        warnings = [f"Warning: {warning}" for warning in self.warnings]
        if not self.labels:
            return "\n".join([self.standing, *warnings])
        headline = (
            f"Label {words.number(self.labels)} {self.unit} for a margin of about {self.in_words(self.margin)}"
            f"{self.subject} at {words.level(self.confidence_level)}"
        )
        lines = [self.standing or headline + (", if the guess is right" if self.worse else ""), *self.advice]
        lines.append(f"Draw: {self.division}")
        if not pd.isna(self.low):
            lines.append(
                f"Expect: {words.percent(self.low)} to {words.percent(self.high)}, if the true share is "
                f"{words.percent(self.prevalence)}"
            )
        for row in self.designs.itertuples():
            gives = (
                ""
                if pd.isna(row.labels)
                else f"{words.rows(row.labels, 'label')}, {self.in_words(row.margin)}"
            )
            lines.append(f"{TITLES[row.design]}: {gives or 'out of reach'}")
        if self.floor:
            lines.append(f"Floor, with the whole target labelled: {self.in_words(self.floor)}")
        return "\n".join([*lines, *warnings])


def margin_words(margin: float, outcome: str = "share") -> str:
    """A margin as it is quoted.

    >>> margin_words(0.02), margin_words(0.1, "rating")
    ('±2.0 points', '±0.10')
    """
    if outcome == "rating":
        return f"±{margin:#.2g}" if margin < 9.95 else f"±{margin:,.0f}"
    return f"±{words.points(margin)}"


def division_words(design: str, allocation: tuple[int, ...], bands: tuple[float, ...] | None) -> str:
    """How a row of `Plan.designs` divides its labels."""
    if len(allocation) == 1:
        return _in_words(allocation, ("at random",))
    if design == "separate":
        return _in_words(allocation, ("truly negative", "truly positive"))
    return _in_words(allocation, (*band_names(bands), NO_OUTPUT_BAND)[: len(allocation)])


def _in_words(allocation: tuple[int, ...], names: tuple[str, ...]) -> str:
    if len(names) > 12:
        return f"from {min(allocation):,} to {max(allocation):,} in each of {len(names):,} parts"
    return ", ".join(f"{words.number(labels)} {name}" for labels, name in zip(allocation, names, strict=True))
