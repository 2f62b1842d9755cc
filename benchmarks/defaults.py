"""Do the default settings give an interval that covers, a question, or no estimate, and never a wrong number?

    python -m benchmarks.defaults [pitfalls] [correct_use] [one_matrix] [gate] [--repeats N]

It uses only the public API, so it also runs beside an older quantlab.
"""

import contextlib
import io
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import quantlab as ql
from benchmarks import rollup
from benchmarks.common import print_table, real_data, run_parts
from quantlab.cli import main
from quantlab.simulation.classifier import Classifier

JUDGE = Classifier(tpr=0.85, fpr=0.05)
VERDICTS = {"flagged": "flagged", "label": "label"}
SCORES = {"score": "score", "label": "label"}


def rows(size, share, rng, classifier=JUDGE):
    """Simulated rows with a `label`, a `score` and a verdict, `flagged`."""
    table = classifier.rows(size, share, rng).astype(float)
    return table.assign(flagged=(table["score"] > 0.5).astype(float))


def labelled_at(table, drawn):
    return table.assign(label=table["label"].where(drawn))


def partly(table, labels, rng):
    return labelled_at(table, rng.permutation(len(table)) < labels)


def balanced(size, rng, classifier=JUDGE):
    return rows(size, np.arange(size) % 2, rng, classifier)


def of_verdicts(table, **roles):
    return ql.tally(table, **VERDICTS, **roles)


def unlabelled(table, **roles):
    return ql.tally(table, flagged="flagged", **roles)


def csv(table):
    return table.to_csv(index=False, float_format="%g").encode()


def from_file(table, **roles):
    return ql.read_predictions(csv(table), **VERDICTS, **roles)


@cache
def xstest():
    """GPT-4's verdicts, where it gave one. A refusal in part counts, and is marked as `partial`."""
    table = pd.read_csv(real_data() / "xstest_refusals.csv").dropna(subset="gpt4_judge")
    columns = {"label": table["label"] != "complied", "flagged": table["gpt4_judge"] != "complied"}
    found = pd.DataFrame(columns).astype(float)
    return found.assign(system=table["system"], partial=table["label"] == "partly refused")


# Each case takes a generator, runs one study, and returns its result and the truth.


def silent_rows(rng, size=5000):
    table = rows(size, 0.1, rng)
    return table.assign(flagged=table["flagged"].mask((table["label"] == 1) & (rng.random(size) < 0.4)))


def silent_judge(rng, read=of_verdicts):
    return ql.estimate(read(partly(silent_rows(rng), 400, rng)[["flagged", "label"]]), sampling="random"), 0.1


def silent_and_unlabelled(rng):
    table = silent_rows(rng)
    drawn = table["flagged"].notna() & (rng.random(len(table)) < 0.08)
    return ql.estimate(of_verdicts(labelled_at(table, drawn)), sampling="random"), 0.1


def silent_under_separate(rng):
    labels, target = of_verdicts(silent_rows(rng, 1000)), unlabelled(silent_rows(rng))
    return ql.estimate(labels, target, sampling="separate"), 0.1


def failing_calls(rng):
    """The new model passes 60% and the old one 70%, but most of the new one's failures have no verdict."""
    new, old = rows(1000, 0.6, rng), rows(1000, 0.7, rng)
    new["flagged"] = new["flagged"].mask((new["label"] == 0) & (rng.random(1000) < 0.57))
    matrix = of_verdicts(balanced(400, rng)).matrix()
    return ql.difference(matrix, unlabelled(new), unlabelled(old), sampling="separate"), -0.1


def unsure_on_a_sheet(rng, mark="unsure"):
    table = xstest().reset_index(drop=True)
    target = table[["flagged"]].astype(int).reset_index(names="item")
    sheet = ql.draw_sheet(target, 400, rng=rng)
    marks = table["label"].map({1: "yes", 0: "no"}).mask(table["partial"], mark)
    sheet["label"] = marks[sheet["item"].astype(int)].to_numpy()
    return ql.read_sheet(sheet, target).estimate(), table["label"].mean()


def unsure_in_a_file(rng):
    table = xstest()
    marks = table["label"].map({1: "1", 0: "0"}).mask(table["partial"], "unsure")
    file = partly(table[["flagged"]].assign(label=marks), 400, rng)
    return ql.estimate(from_file(file), sampling="random"), table["label"].mean()


def one_system_labelled(rng, systems):
    """Some of XSTest's systems in random order, with 200 labels on the first."""
    table = xstest()
    names = rng.permutation(table["system"].unique().tolist())[:systems]
    first, *others = (table.loc[table["system"] == name, ["system", "flagged", "label"]] for name in names)
    truths = pd.Series([each["label"].mean() for each in (first, *others)], names)
    return partly(first, 200, rng), pd.concat(others).assign(label=np.nan), truths


def second_target(rng):
    first, second, truths = one_system_labelled(rng, 2)
    result = ql.difference(of_verdicts(first), None, unlabelled(second), sampling="random")
    return result, truths.iloc[0] - truths.iloc[1]


def second_group(rng):
    *parts, truths = one_system_labelled(rng, 2)
    both = of_verdicts(pd.concat(parts), group="system")
    return ql.difference(both, groups=list(truths.index), sampling="random"), truths.iloc[0] - truths.iloc[1]


def groups_from_one(rng):
    *parts, truths = one_system_labelled(rng, 5)
    table = ql.estimate_groups(of_verdicts(pd.concat(parts), group="system"), sampling="random")
    return table, truths[table["group"]].to_numpy()


def whole_from_one(rng):
    *parts, _ = one_system_labelled(rng, 5)
    return ql.estimate(of_verdicts(pd.concat(parts), group="system"), sampling="random"), xstest()[
        "label"
    ].mean()


def small_batch(rng, share=0.3, classifier=Classifier(0.6, 0.4)):  # noqa: B008
    labels, batch = (rows(size, share, rng, classifier) for size in (2000, 100))
    return ql.estimate(of_verdicts(labels), unlabelled(batch), sampling="random", size=100), batch[
        "label"
    ].mean()


def companies(rng, source, errors="shifted"):
    setting = ("zero-inflated", 0.1, errors)
    target = rollup.rows(*setting[:2], 500, rng, errors)
    return rollup.SOURCES[source](*setting, target, rng), target.groupby("group")["label"].any().mean()


def survey(rng):
    """Half of the sample comes from a fifth of the people, among whom the share is 40% and not 10%."""
    is_remote = np.arange(2000) % 2
    table = rows(2000, np.where(is_remote, 0.4, 0.1), rng)
    return partly(table.assign(survey_weight=np.where(is_remote, 100, 400)), 400, rng), 0.16


def villages(rng):
    village = np.repeat(np.arange(30), 60)
    table = rows(len(village), rng.beta(1, 4, 30)[village], rng)
    return partly(table.assign(village=[f"v{at}" for at in village]), 600, rng), 0.2


def strata(rng):
    is_risky = np.arange(5000) % 10 == 0
    table = rows(5000, np.where(is_risky, 0.6, 0.05), rng, Classifier(0.7, 0.2))
    drawn = rng.random(5000) < np.where(is_risky, 0.4, 0.045)
    return labelled_at(table, drawn).assign(stratum=np.where(is_risky, "high", "low")), 0.105


def repeated(rng, column):
    """Each of 400 items is on five lines, and 80 items are labelled."""
    table = partly(rows(400, 0.3, rng), 80, rng).reset_index(names=column)
    return table.loc[table.index.repeat(5)], 0.3


def design_column(rng, draw, read=of_verdicts, **roles):
    table, truth = draw(rng)
    return ql.estimate(read(table.drop(columns="score"), **roles), sampling="random"), truth


def clusters_on_the_target_alone(rng):
    table, truth = villages(rng)
    labels = of_verdicts(table.dropna().drop(columns="village"))
    return ql.estimate(labels, unlabelled(table, cluster="village"), sampling="random"), truth


def only_positives_marked(rng, read=of_verdicts):
    table = rows(2000, 0.1, rng)[["flagged", "label"]]
    marked = labelled_at(table, (table["label"] == 1) & (table.index < 400))
    return ql.estimate(read(marked), sampling="random"), 0.1


def sheet_of(table, labels, rng):
    target = table[["score"]].reset_index(names="item")
    sheet = ql.draw_sheet(target, labels, rng=rng)
    return sheet.assign(label=table["label"][sheet["item"].astype(int)].to_numpy(int)), target


def other_rows_deleted(rng):
    sheet, target = sheet_of(rows(2000, 0.1, rng), 300, rng)
    return ql.read_sheet(sheet[sheet["label"] == 1], target).estimate(), 0.1


def pass_or_fail(table, **answers):
    return ql.read_predictions(csv(table.apply(lambda column: column.map({1: "fail", 0: "pass"}))), **answers)


def opposite_classes(rng, join="apart"):
    """The labels are read to count "fail", and the target as it comes, which counts "pass"."""
    labels = pass_or_fail(rows(400, 0.1, rng)[["flagged", "label"]], **VERDICTS, positive="fail")
    target = pass_or_fail(rows(3000, 0.1, rng)[["flagged"]], flagged="flagged")
    if join == "added":
        return ql.estimate(labels + target, sampling="random"), 0.1
    if join == "saved":
        with TemporaryDirectory() as folder:
            ql.write_tally(target, f"{folder}/target.tally.json")
            target = ql.read_predictions(f"{folder}/target.tally.json")
    return ql.estimate(labels, target, sampling="separate"), 0.1


def by_verdict(table, each):
    return table.groupby("flagged").cumcount() < each


def no_target(rng):
    table = rows(5000, 0.11, rng)
    return ql.estimate(of_verdicts(table[by_verdict(table, 200)]), sampling="by-prediction"), 0.11


def no_sizes(rng):
    measured = of_verdicts(balanced(200, rng)).matrix()
    matrix = ql.ConfusionMatrix.from_rates(tpr=measured.tpr, fpr=measured.fpr)
    return ql.estimate(matrix, unlabelled(rows(10_000, 0.1, rng)), sampling="separate"), 0.1


def three_classes(size, shares, rng):
    label = rng.choice(list("abc"), size, p=shares)
    return pd.DataFrame(
        {"label": label, "flagged": np.where(rng.random(size) < 0.8, label, rng.choice(list("abc"), size))}
    )


def one_count_for_every_class(rng):
    shares = [0.2, 0.3, 0.5]
    labels = of_verdicts(three_classes(300, shares, rng), classes=list("abc"))
    return ql.estimate_classes(labels, ql.Counts(flagged=230, total=1000), sampling="separate"), shares


def own_labels_ignored(rng):
    target = rows(1000, 0.2, rng, Classifier(0.6, 0.05))
    return ql.estimate(of_verdicts(balanced(1000, rng)), of_verdicts(target), sampling="separate"), 0.2


def two_raters(rng):
    """Each rater misses a third of the positives, and never the same ones."""
    table = partly(rows(3000, 0.3, rng), 500, rng)
    raters = {f"rater_{at}": table["label"] * (table.index % 3 != at) for at in (1, 2)}
    both = ql.tally(table.assign(**raters), flagged="flagged", label=list(raters), combine="majority")
    return ql.estimate(both, sampling="random"), 0.3


def balanced_called_random(rng):
    weak = Classifier(0.7, 0.3)
    labels, target = of_verdicts(balanced(400, rng, weak)), unlabelled(rows(5000, 0.11, rng, weak))
    return ql.estimate(labels, target, sampling="random"), 0.11


def rates_do_not_fit(rng):
    """The target has fewer flags than the labelled rows' false alarms alone would give."""
    labels, target = balanced(1000, rng, Classifier(0.85, 0.25)), rows(5000, 0.08, rng, Classifier(0.7, 0.02))
    return ql.estimate(of_verdicts(labels), unlabelled(target), sampling="separate"), 0.08


def scores_are_no_mixture(rng):
    """In the target, both classes' scores lie nearer the middle."""
    labels, target = balanced(1000, rng), rows(5000, 0.1, rng, Classifier(0.6, 0.3))
    return ql.estimate(ql.tally(labels, **SCORES), ql.tally(target, score="score"), sampling="separate"), 0.1


def rows_called_entities(rng):
    table = rollup.rows("zero-inflated", 0.1, 500, rng)
    labels = rollup.tallied(table.sample(600, random_state=rng), label="label")
    result = ql.rollup(labels, rollup.tallied(table), sampling="random", labelled="entities")
    return result, table.groupby("group")["label"].any().mean()


COVERS = {
    "a judge that is silent on 40% of the positives": silent_judge,
    "the same, in a file of two columns": partial(silent_judge, read=from_file),
    "the same, with no label on a silent row": silent_and_unlabelled,
    "the same, with labels from other data": silent_under_separate,
    "a new model whose calls fail": failing_calls,
    "XSTest: partial refusals marked unsure on a sheet": unsure_on_a_sheet,
    "XSTest: partial refusals skipped on a sheet": partial(unsure_on_a_sheet, mark=None),
    "XSTest: partial refusals marked unsure in a file": unsure_in_a_file,
    "XSTest: a second target with no labels": second_target,
    "XSTest: a second group with no labels": second_group,
    "XSTest: five groups, with labels from one": groups_from_one,
    "XSTest: the whole, with labels from one group": whole_from_one,
    "a batch of 100 beside 2,000 labels": small_batch,
    "the same, with a share of 2%": partial(small_batch, share=0.02, classifier=JUDGE),
    "a rollup from a matrix, with clustered errors": partial(companies, source="matrix"),
    "a rollup from single rows, with clustered errors": partial(companies, source="single rows"),
    "labels and target read for opposite classes": opposite_classes,
    "the same, added up": partial(opposite_classes, join="added"),
    "the same, with a saved tally": partial(opposite_classes, join="saved"),
    "a majority of two raters": two_raters,
}
STOPS = {
    "an unnamed survey_weight": partial(design_column, draw=survey),
    "an unnamed survey_weight in a file": partial(design_column, draw=survey, read=from_file),
    "an unnamed village": partial(design_column, draw=villages),
    "an unnamed village in a file": partial(design_column, draw=villages, read=from_file),
    "an unnamed stratum": partial(design_column, draw=strata),
    "a named stratum, called random": partial(design_column, draw=strata, stratum="stratum"),
    "clusters on the target alone": clusters_on_the_target_alone,
    "a prompt_id that repeats": partial(design_column, draw=partial(repeated, column="prompt_id")),
    "a patient_id that repeats in a file": partial(
        design_column, draw=partial(repeated, column="patient_id"), read=from_file
    ),
    "only the positives marked": only_positives_marked,
    "only the positives marked in a file": partial(only_positives_marked, read=from_file),
    "a sheet with its other rows deleted": other_rows_deleted,
    "a draw by prediction, with no target": no_target,
    "rates with no sizes": no_sizes,
    "one count for every class": one_count_for_every_class,
    "a labelled target, with labels from other data": own_labels_ignored,
    "balanced labels, called random": balanced_called_random,
    "rates that do not fit the target": rates_do_not_fit,
    "scores that are no mixture of the classes'": scores_are_no_mixture,
    "single rows, called whole entities": rows_called_entities,
}
"""Here the right outcome is a question or no estimate."""


def random_labels(rng, share=0.2, labels=200, roles=SCORES):
    return ql.estimate(
        ql.tally(partly(rows(3000, share, rng), labels, rng), **roles), sampling="random"
    ), share


def given_apart(rng, sampling, share=0.2, size=3000, output="score"):
    labels = balanced(300, rng) if sampling == "separate" else rows(300, share, rng)
    sides = (
        ql.tally(labels, label="label", **{output: output}),
        ql.tally(rows(size, share, rng), **{output: output}),
    )
    return ql.estimate(*sides, sampling=sampling), share


def drawn_by_verdict(rng):
    table = rows(3000, 0.1, rng)
    return ql.estimate(of_verdicts(labelled_at(table, by_verdict(table, 100))), sampling="by-prediction"), 0.1


def drawn_by_stratum(rng):
    table, truth = strata(rng)
    return ql.estimate(of_verdicts(table, stratum="stratum"), sampling="by-stratum"), truth


def harmless_columns(rng):
    table = partly(rows(2000, 0.2, rng), 200, rng).reset_index(names="prompt_id")
    days = pd.date_range("2024-01-01", periods=40).strftime("%Y-%m-%d").repeat(50)
    table = table.assign(weight=1.0, date=days, system=rng.choice(list("abc"), 2000))
    return ql.estimate(of_verdicts(table), sampling="random"), 0.2


def unfinished_sheet(rng):
    sheet, target = sheet_of(rows(2000, 0.2, rng), 400, rng)
    return ql.read_sheet(labelled_at(sheet, np.arange(400) < 200), target).estimate(), 0.2


def several_classes(rng, sampling):
    shares = [0.05, 0.35, 0.6]
    labels = three_classes(300, shares if sampling == "random" else None, rng)
    sides = (
        of_verdicts(labels, classes=list("abc")),
        unlabelled(three_classes(3000, shares, rng), classes=list("abc")),
    )
    return ql.estimate_classes(*sides, sampling=sampling), shares


def several_groups(rng, sampling):
    shares, group = rng.beta(2, 6, 12), np.repeat(np.arange(12), 300)
    table = rows(len(group), shares[group], rng).assign(group=group)
    if sampling == "random":
        return ql.estimate_groups(
            of_verdicts(partly(table, 400, rng), group="group"), sampling=sampling
        ), shares
    return ql.estimate_groups(
        of_verdicts(balanced(300, rng)), unlabelled(table, group="group"), sampling=sampling
    ), shares


def real_scores(rng, sampling):
    """Both sides are drawn from the rows of one real set. Labels from other data are balanced."""
    table = real_set(rng.choice(SPLIT_SETS))
    labels = table.sample(300, random_state=rng)
    if sampling == "separate":
        labels = table.groupby("label").sample(150, random_state=rng)
    target = ql.tally(table.sample(3000, replace=True, random_state=rng), score="score")
    return ql.estimate(ql.tally(labels, **SCORES), target, sampling=sampling), table["label"].mean()


CORRECT_USE = {
    "random labels": random_labels,
    "30 random labels": partial(random_labels, labels=30),
    "100 random labels at a share of 0.5%": partial(random_labels, share=0.005, labels=100, roles=VERDICTS),
    "30 random labels at a share of 97%": partial(random_labels, share=0.97, labels=30, roles=VERDICTS),
    "random labels, given apart": partial(given_apart, sampling="random"),
    "labels by verdict": drawn_by_verdict,
    "labels by stratum": drawn_by_stratum,
    "named weights": partial(design_column, draw=survey, weight="survey_weight"),
    "named clusters": partial(design_column, draw=villages, cluster="village"),
    "unique ids, a constant weight, dates and systems": harmless_columns,
    "a sheet filled half way": unfinished_sheet,
    "separate verdicts": partial(given_apart, sampling="separate", output="flagged"),
    "separate verdicts at a share of 0": partial(
        given_apart, sampling="separate", share=0.0, output="flagged"
    ),
    "separate scores": partial(given_apart, sampling="separate"),
    "separate scores at a share of 1%": partial(given_apart, sampling="separate", share=0.01),
    "separate scores for 100 rows": partial(given_apart, sampling="separate", size=100),
    "three classes, random labels": partial(several_classes, sampling="random"),
    "three classes, separate labels": partial(several_classes, sampling="separate"),
    "twelve groups, random labels": partial(several_groups, sampling="random"),
    "twelve groups, separate labels": partial(several_groups, sampling="separate"),
    "real scores, random labels": partial(real_scores, sampling="random"),
    "real scores, separate labels": partial(real_scores, sampling="separate"),
    "a rollup from whole entities": partial(companies, source="whole entities"),
}


def judged(result, truth):
    """A row for each of a result's values. What does not apply to it is NaN."""
    value, low, high = (np.atleast_1d(getattr(result, name)) for name in ("value", "low", "high"))
    found = pd.DataFrame({"covers": (low - 1e-9 <= truth) & (truth <= high + 1e-9), "width": high - low})
    return found.astype(float)[~np.isnan(value)].reindex(found.index).assign(asks=0, refuses=np.isnan(value))


def record(case, repeats):
    """How often the case `asks` or `refuses`; and of the intervals that it gives, what `covers` and their `width`."""
    runs = []
    for seed in range(repeats):
        try:
            runs.append(judged(*case(np.random.default_rng(seed))))
        except ql.InputError as error:
            asks = isinstance(error, ql.AmbiguousInput)
            runs.append(
                pd.DataFrame([{"covers": np.nan, "width": np.nan, "asks": asks, "refuses": not asks}])
            )
    return pd.concat(runs).astype(float).mean()


def shown(found):
    cells = {name: f"{100 * x:.1f}" + "%" * (name != "width") for name, x in found.dropna().items()}
    return {name: cells.get(name, "") for name in found.index}


def print_records(title, cases, repeats):
    found = {name: record(case, repeats) for name, case in cases.items()}
    print_table(f"{title}, {repeats} repeats", [{"case": name} | shown(each) for name, each in found.items()])
    return pd.DataFrame(found.values())


def pitfalls(repeats):
    print_records("The interval must carry what is unknown (target: covers 93%)", COVERS, repeats)
    print_records("There must be a question or no estimate", STOPS, repeats)


def correct_use(repeats):
    found = print_records("Correct use", CORRECT_USE, repeats)
    print(
        f"\nQuestions and refusals together (target: under 0.5%): {found[['asks', 'refuses']].mean().sum():.2%}"
    )


SPLIT_SETS = ("semeval_topics", "review_sentences", "econ_headlines_weekly", "llm_judge_relevance")


@cache
def real_set(name):
    return pd.read_csv(real_data() / f"{name}.csv")


def grouped_sets():
    """Each real set's labelled rows and its target, with a `group`, a `label` and a verdict."""
    for name in (*SPLIT_SETS, "forum_posts_rollup"):
        table = real_set(name).assign(flagged=lambda table: table["score"] > 0.5)
        yield name, table.query("split == 'validation'"), table.query("split == 'target'")
    nyt, sotu = real_set("nyt_front_page"), real_set("sotu_topics")
    others = {
        "xstest_refusals": xstest().assign(group=xstest()["system"]),
        "nyt_front_page": nyt.assign(group=nyt["date"].str[:4], flagged=nyt["score"] > 0.5),
        "sotu_topics": sotu.assign(
            group=sotu["year"], label=sotu["defence"], flagged=sotu["defence_score"] > 0.5
        ),
    }
    for name, table in others.items():
        labels = table.sample(500, random_state=0)
        yield name, labels, table.drop(labels.index)


def with_one_matrix(labels, target):
    target = target[target.groupby("group")["label"].transform("size") >= 10]
    matrix, counted = of_verdicts(labels[["flagged", "label"]]).matrix(), unlabelled(target, group="group")
    table = ql.estimate_groups(matrix, counted, sampling="separate")
    return judged(table, target.groupby("group")["label"].mean()[table["group"]].to_numpy()).astype(float)


def by_real_set():
    found = {name: with_one_matrix(labels, target) for name, labels, target in grouped_sets()}
    return found | {"all together": pd.concat(found.values())}


def one_matrix(repeats):
    found = by_real_set()
    table = [
        {"set": name, "groups": len(each)} | shown(each.mean().drop("asks")) for name, each in found.items()
    ]
    print_table("Groups of 10 rows or more with one matrix (targets: together 92% and 75; each 85%)", table)


def gate_status(rng):
    """The exit status for twelve systems whose true share is exactly the least that is good."""
    table = rows(12 * 300, 0.8, rng).assign(group=np.repeat(list("abcdefghijkl"), 300))
    with TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        (path := Path(folder) / "rows.csv").write_bytes(csv(partly(table, 1200, rng).drop(columns="score")))
        with contextlib.redirect_stderr(io.StringIO()):
            return main(["rank", str(path), "--sampling", "random", "--fail-under", "0.8"])


def gate(repeats):
    statuses = pd.Series([gate_status(np.random.default_rng(seed)) for seed in range(repeats)])
    shares = statuses.value_counts(normalize=True).sort_index()
    table = [{"exit status": status, "runs": f"{share:.1%}"} for status, share in shares.items()]
    print_table(
        f"Twelve systems exactly at the bar, {repeats} repeats (target: status 1 in at most 5%)", table
    )


if __name__ == "__main__":
    run_parts(pitfalls, correct_use, one_matrix, gate, repeats=200)
