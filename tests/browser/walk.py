"""A seeded random walk through the dashboard, checked after every step. The benchmarks use this too.

The check knows nothing of the pages' model. It reads the strip, and asks the library about the rows that it names.
Every file that was given must be named there, as in use or as set aside.
"""

import random
import re
from collections import Counter

import numpy as np
import pandas as pd

import quantlab as ql
from quantlab import words
from quantlab.analyses.ranks import rank_sentences
from quantlab.analyses.ranks.ranking import ranking
from quantlab.designs import DESIGNS
from quantlab.examples import EXAMPLES
from quantlab.simulation.classifier import Classifier

CODES = {"sports": "SPO", "politics": "POL"}
ANSWERS = {DESIGNS[name].label.casefold(): name for name in ("random", "separate")}
PAGES = {
    "estimate": "Estimate",
    "operating_point": "Operating point",
    "compare_systems": "Compare systems",
    "plan_labels": "Plan labels",
}
LABELS, ROWS = ("news", "scored"), ("coded", "unlabelled")
"""How the files' names start. Those in the same place go together."""


def frames():
    """Partly labelled files and unlabelled ones: with named classes that the two spell differently, and with scores."""
    rng, made = np.random.default_rng(0), {}
    for suffix, share in (("a", 0.25), ("b", 0.55)):
        rows, more = (
            Classifier(0.85, 0.1).rows(size, p, rng) for size, p in ((600, share), (900, share + 0.1))
        )
        truth = pd.Series(np.where(rows.label == 1, "sports", "politics")).where(rows.index < 250)
        verdict = np.where(rows.score > 0.5, "sports", "politics")
        made[f"news_{suffix}.csv"] = pd.DataFrame({"label": truth, "prediction": verdict})
        made[f"coded_{suffix}.csv"] = pd.DataFrame({"prediction": np.where(more.score > 0.5, "SPO", "POL")})
        made[f"scored_{suffix}.csv"] = pd.DataFrame(
            {"label": rows.label.where(rows.index < 300), "score": rows.score.round(3)}
        )
        made[f"unlabelled_{suffix}.csv"] = more[["score"]].round(3)
    return made


def family(file):
    return (LABELS + ROWS).index(file.split("_")[0]) % 2


def is_rows(file):
    return file.startswith(ROWS)


class Walk:
    def __init__(self, visitor, folder, seed):
        self.visitor, self.page, self.folder = visitor, visitor.page, folder
        self.random = random.Random(seed)
        self.frames = {
            file: frame.assign(group=np.resize(["new", "old"], len(frame)))
            for file, frame in frames().items()
        }
        self.steps, self.seen = [], Counter()
        self.behind = self.ahead = 0
        # What a user would believe: the name of each file given, those in use, and what was said about them.
        self.names, self.in_use, self.coming, self.said = {}, [], None, {}

    @property
    def labels(self):
        return [file for file in self.names if file in self.in_use and not is_rows(file)]

    @property
    def rows(self):
        return [file for file in self.names if file in self.in_use and is_rows(file)]

    @property
    def sampling(self):
        return self.said.get(frozenset(self.in_use))

    @property
    def where(self):
        return self.page.url.split("?")[0].rsplit("/", 1)[1]

    def run(self, steps):
        self.visitor.open("estimate")
        for _ in range(steps):
            moves, weights = zip(*self.moves(), strict=True)
            move = self.random.choices(moves, weights)[0]
            self.steps.append(move.__name__)
            try:
                move()
                self.seen[self.check()] += 1
            except Exception as error:
                raise AssertionError(
                    f"{error}\nafter {self.steps[-12:]}\n{self.page.url}\n{self.visitor.text}"
                ) from error
        return self

    def shows(self, text):
        return self.page.get_by_text(text, exact=True).locator("visible=true").count() > 0

    def moves(self):
        text = self.visitor.text
        yield self.reload, 1
        yield self.menu, 2 if self.where in list(PAGES)[:2] else 5
        yield self.look_elsewhere, 0.3
        if self.behind:
            yield self.back, 1.5
        if self.ahead:
            yield self.forward, 1.5
        if "Back to my data" in text:
            yield self.back_to_my_data, 8
            return
        if not self.page.locator(".st-key-strip").count():
            return
        if self.coming:
            yield self.replace, 8
            yield self.cancel, 1
            if all(family(file) == family(self.coming) for file in self.in_use):
                yield self.use_together, 3
            return
        if "One question" in text:
            yield self.answer_about_a_file, 12
            return
        if "How were the labelled rows chosen?" in text:
            yield self.answer_sampling, 1 if self.sampling else 12
        if self.in_use:
            yield self.remove, 0.8
        if self.suitable(self.names):
            yield self.use_again, 1
        if self.where == "compare_systems":  # Its zones are for answers, and for labels to join to them.
            return
        if self.suitable(self.frames):
            yield self.upload, 1.5 if self.labels else 6
            yield self.upload_under_one_name, 1.5 if self.labels else 6
        if self.labels:
            yield self.example, 0.3
        if self.labels and self.labels[0].startswith("news"):
            yield self.change_class, 1.5
        if "Get a corrected share" in text:
            yield self.hand_over, 3

    def open_forms(self):
        for button in ("Use my own data", "Change"):
            if self.shows(button):
                self.visitor.click(button)

    def suitable(self, files):
        """Those that are not in use, and go with the other side. Labels come before rows."""
        return [
            file
            for file in files
            if file not in self.in_use
            and (self.labels or not is_rows(file))
            and all(family(file) == family(other) for other in (self.labels if is_rows(file) else self.rows))
        ]

    def upload(self, name=None):
        file = self.random.choice(self.suitable(self.frames))
        self.frames[file].to_csv(path := self.folder / (name or file), index=False)
        earlier = sum(each.startswith("data") for each in self.names.values())
        self.names.setdefault(file, f"data ({earlier + 1}).csv" if name and earlier else path.name)
        self.open_forms()
        self.visitor.upload(path, int(is_rows(file)))
        self.arrives(file)

    def upload_under_one_name(self):
        self.upload("data.csv")

    def arrives(self, file):
        if self.rows if is_rows(file) else self.labels:
            self.coming = file
        else:
            self.in_use.append(file)

    def replace(self):
        self.in_use = [*(self.labels if is_rows(self.coming) else self.rows), self.coming]
        self.decide("Use it instead")

    def use_together(self):
        self.in_use.append(self.coming)
        self.decide("Use them together")

    def cancel(self):
        self.decide("Cancel")

    def decide(self, button):
        self.coming = None
        self.visitor.click(button)

    def press_beside(self, file, button):
        """The button that follows a file's name among the cards."""
        self.open_forms()
        name = self.page.locator(".st-key-cards").get_by_text(
            re.compile(rf"(^|\s){re.escape(self.names[file])}$")
        )
        name.locator(f"xpath=following::button[normalize-space()='{button}'][1]").click()
        self.visitor.settle()

    def remove(self):
        self.in_use.remove(file := self.random.choice(self.in_use))
        self.press_beside(file, "Remove")

    def use_again(self):
        self.press_beside(file := self.random.choice(self.suitable(self.names)), "Use again")
        self.arrives(file)

    def answer_about_a_file(self):
        asked = self.page.locator(".st-key-questions")
        mapping = re.search(r"counts '(\w+)', but", asked.inner_text())
        offered = [name for name in (*CODES, *CODES.values()) if asked.get_by_text(name, exact=True).count()]
        asked.get_by_text(CODES[mapping[1]] if mapping else self.random.choice(offered), exact=True).click()
        self.visitor.settle()

    def answer_sampling(self):
        self.said[frozenset(self.in_use)] = self.random.choice(list(ANSWERS.values()))
        self.visitor.click(DESIGNS[self.sampling].label)

    def change_class(self):
        self.open_forms()
        now = self.page.get_by_role("combobox", name="Class to count").first.input_value()
        self.visitor.select("Class to count", "politics" if now == "sports" else "sports")

    def example(self):
        self.open_forms()
        self.visitor.click("Example").click(EXAMPLES["judge"].title)

    def back_to_my_data(self):
        self.visitor.click("Back to my data")

    def went_on(self):
        self.visitor.settle()
        self.behind, self.ahead = self.behind + 1, 0

    def menu(self):
        others = [name for name in PAGES if name != self.where]
        other = PAGES[self.random.choices(others, [3 if name == "estimate" else 1 for name in others])[0]]
        self.page.locator(".st-key-menu").get_by_text(other, exact=True).click()
        self.page.get_by_role("heading", name=other, level=1).wait_for()
        self.went_on()

    def look_elsewhere(self):
        before = self.visitor.answers, self.page.url
        other = self.random.choice(["Explore", "Rollup"])
        self.page.locator(".st-key-menu").get_by_text(other, exact=True).click()
        self.page.wait_for_url(lambda url: url.split("?")[0] != before[1].split("?")[0])
        assert (self.visitor.settle().back().answers, self.page.url) == before
        self.ahead = 0

    def hand_over(self):
        link = self.page.get_by_role("link", name="Get a corrected share").first
        threshold = re.search(r"[\d.]+$", link.inner_text().strip())[0]
        link.click()
        self.page.get_by_role("heading", name="Estimate", level=1).wait_for()
        self.went_on()
        assert not self.visitor.answers or f"at threshold {threshold}." in self.visitor.answer

    def back(self):
        self.travel(self.visitor.back, -1)

    def forward(self):
        self.travel(self.visitor.forward, 1)

    def travel(self, press, by):
        path = self.page.url.split("?")[0]
        press()
        assert self.page.url.split("?")[0] != path, "one press must reach the other page"
        self.behind, self.ahead = self.behind + by, self.ahead - by

    def reload(self):
        before = self.visitor.answers, self.page.url
        assert (self.visitor.reload().answers, self.page.url) == before

    def check(self):
        """Whether the page is "asking", rightly answers for an "example" or for "files", or makes a "plan"."""
        if not self.page.locator(".st-key-strip").count():
            assert self.where == "plan_labels" and not self.names, "the user's data is out of reach"
            return "plan"
        facts, answers = (
            dict(re.findall(r"^([A-Z][a-z ]+): (.*)$", self.visitor.strip, re.M)),
            self.visitor.answers,
        )
        if "Example" in facts:
            assert not self.names or "Back to my data" in self.visitor.strip, (
                "the user's data is out of reach"
            )
        else:
            self.check_the_names(facts)
        if not answers:
            controls = self.page.locator(".st-key-data").locator("input, button[kind=primary]")
            unfit = self.where == "compare_systems" and self.rows and self.labels
            assert controls.count() or unfit, "there is neither an answer nor a question"
            assert unfit or "One question" in self.visitor.text or not (self.labels and self.sampling), (
                "work was lost"
            )
            return "asking"
        if self.where == "plan_labels":
            return "plan"
        if self.where == "compare_systems":
            return "example" if "Example" in facts else self.check_the_ranking(facts, answers[0])
        validation, target, sampling = (
            self.example_named(facts) if "Example" in facts else self.files_named(facts)
        )
        if "/estimate" in self.page.url:
            threshold = float(facts["Flagged"].split(">")[1]) if "Flagged" in facts else None
            result = ql.estimate(validation, target, sampling=sampling, threshold=threshold)
            expected = [words.percent(x) for x in (result.value, result.low, result.high, result.raw)]
        else:
            guess = re.search(r"true share is ([\d.]+)%", answers[0]) or re.search(
                r"from (\S+)% to (\S+)%", answers[0]
            )
            shares = [float(x) / 100 for x in guess.groups()]
            point = ql.choose_threshold(validation, prevalence=shares, n=target.total, sampling=sampling)
            expected = [
                words.percent(point.tpr),
                words.percent(point.fpr),
                words.points(point.bias, signed=True),
            ]
        assert all(each in answers[0] for each in expected), f"the library gives {expected}"
        return "example" if "Example" in facts else "files"

    def check_the_names(self, facts):
        aside = [file for file in self.names if file not in (*self.in_use, self.coming)]
        places = {
            "Your data": self.labels or self.rows,
            "Rows to count": self.rows if self.labels else [],
            "Set aside": aside,
        }
        for place, files in places.items():
            listed = facts.get(place, "").replace("nothing yet", "")
            assert listed == ", ".join(self.names[file] for file in files), f"{place} lists {listed!r}"
        assert not self.coming or f"One question about {self.names[self.coming]}" in self.visitor.text

    def check_the_ranking(self, facts, answer):
        if self.labels:
            rows, _, sampling = self.files_named(facts)
            threshold = float(facts["Flagged"].split(">")[1]) if "Flagged" in facts else None
            assert answer == rank_sentences.headline(ranking(rows, sampling=sampling, threshold=threshold))
        else:
            assert answer.startswith("Uncorrected")
        return "ranking"

    def example_named(self, facts):
        example = next(each for each in EXAMPLES.values() if each.title == facts["Example"])
        loaded = ql.load(example.csv)
        return loaded.validation, loaded.target, example.sampling

    def files_named(self, facts):
        sampling = ANSWERS.get(facts["Labels chosen"].casefold())
        assert sampling == self.sampling, f"the strip says {sampling}"
        counted = re.match(r"the class '(\w+)'|", facts["Counting"])[1]
        validation = self.tally(self.labels, counted)
        return validation, self.tally(self.rows, CODES.get(counted)) if self.rows else validation, sampling

    def tally(self, files, counted):
        frame = pd.concat([self.frames[file] for file in files], ignore_index=True)
        if "prediction" in frame:
            named = frame.drop(columns="group").rename(columns={"prediction": "flagged"})
            frame = named.eq(counted).astype(float).where(named.notna()).assign(group=frame["group"])
        return ql.tally(frame, **{role: role for role in frame})
