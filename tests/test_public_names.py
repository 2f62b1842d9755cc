"""Every public name explains itself to `help` and to an editor."""

import doctest
import inspect
import re
import typing

import pytest

import quantlab as ql
from quantlab.analyses.rollups import from_rows
from quantlab.analyses.thresholds.objectives import OBJECTIVES
from quantlab.designs import DESIGNS
from quantlab.methods.registry import METHODS
from quantlab.planning.request import QUESTIONS
from quantlab.readers import ANSWERS
from quantlab.readers.public import PARTS
from quantlab.simulation.experiments.compare import EXPERIMENTS
from quantlab.study import SCOPES

PUBLIC = {name: getattr(ql, name) for name in ql.__all__} | {
    "ConfusionMatrix.from_rates": ql.ConfusionMatrix.from_rates,
    "Tally.matrix": ql.Tally.matrix,
    "Tally.counts": ql.Tally.counts,
}
NOT_MADE_BY_USERS = {"Estimate", "InputError", "Tally"}
CALLED = [name for name in PUBLIC if name not in NOT_MADE_BY_USERS]
OPTIONS = {
    *("blank", "by", "combine", "estimator", "experiment", "labelled", "method", "methods"),
    *("objective", "part", "question", "sampling", "scope", "truth"),
}


def section(name, title):
    found = re.search(rf"^{title}\n-+\n(.*?)(?=^\w+\n-+\n|\Z)", inspect.getdoc(PUBLIC[name]), re.S | re.M)
    return found[1] if found else ""


def choices(annotation):
    if typing.get_origin(annotation) is typing.Literal:
        return set(typing.get_args(annotation))
    inner = [choices(each) for each in typing.get_args(annotation)]
    return {"any text"} if annotation is str else set().union(*inner)


def options(name):
    parameters = inspect.signature(PUBLIC[name]).parameters
    return {key: choices(parameters[key].annotation) for key in parameters.keys() & OPTIONS}


@pytest.mark.parametrize("name", CALLED)
def test_each_parameter_and_the_result_are_described(name):
    headings = re.findall(r"^(\S[^:\n]*)", section(name, "Parameters"), re.M)
    described = {word.strip("* ") for line in headings for word in line.split(",")}
    assert described == inspect.signature(PUBLIC[name]).parameters.keys() - {"self"}
    assert inspect.isclass(PUBLIC[name]) or section(name, "Returns").strip()


@pytest.mark.parametrize("name", PUBLIC)
def test_each_example_runs_as_a_user_would_copy_it(name):
    """It sees only the name that it describes, and imports nothing internal."""
    code, owner = section(name, "Examples"), name.split(".")[0]
    assert "from quantlab." not in code
    example = doctest.DocTestParser().get_doctest(code, {owner: PUBLIC[owner]}, name, None, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    assert attempted and not failed


@pytest.mark.parametrize("name", [name for name in CALLED if not inspect.isclass(PUBLIC[name])])
def test_options_are_spelled_out(name):
    vague = [key for key, values in options(name).items() if not values or "any text" in values]
    assert vague == (["by"] if name == "rollup" else [])  # There it names a column.


@pytest.mark.parametrize(
    ("name", "option", "accepted"),
    [
        ("estimate", "method", METHODS),
        ("estimate", "sampling", DESIGNS),
        ("estimate", "scope", SCOPES),
        ("rollup", "method", from_rows.METHODS),
        ("rollup", "labelled", from_rows.LABELLED),
        ("choose_threshold", "objective", OBJECTIVES),
        ("compare_methods", "experiment", EXPERIMENTS),
        ("plan_labels", "question", QUESTIONS),
        ("read_predictions", "part", PARTS),
        ("read_confusion_matrix", "truth", ANSWERS["truth"].allowed),
    ],
)
def test_the_options_spelled_out_are_those_accepted(name, option, accepted):
    assert options(name)[option] == set(accepted)
