"""Imports run one way, and the public surface is what the docs promise."""

import ast
import re
import subprocess
import sys

import pytest

import quantlab
from benchmarks.common import ROOT

ORDER = [
    "errors",
    "words",
    "arrays",
    "texts",
    "spreadsheets",
    "counts",
    "readers",
    "theory",
    "surfaces",
    "intervals",
    "diagnostics",
    "designs",
    "study",
    "gathering",
    "results",
    "engine",
    "methods",
    "analyses",
    "sheets",
    "planning",
    "loading",
    "simulation",
    "examples",
    "plots",
    "notebook",
    "api",
    "ui",
    "cli",
    "__main__",
]
SOURCES = sorted(path for path in (ROOT / "quantlab").rglob("*.py") if path != ROOT / "quantlab/__init__.py")


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer(path):
    return path.relative_to(ROOT / "quantlab").parts[0].removesuffix(".py")


def test_imports_point_one_way():
    backwards = [
        f"{path.relative_to(ROOT)} imports {name}"
        for path in SOURCES
        for name in imported(path)
        if name.startswith("quantlab.") and name.split(".")[1] not in ORDER[: ORDER.index(layer(path)) + 1]
    ]
    assert backwards == []


@pytest.mark.parametrize(
    ("library", "layers"), [("streamlit", {"ui"}), ("plotly", {"plots", "notebook", "ui"})]
)
def test_only_the_outer_layers_draw(library, layers):
    users = {layer(path) for path in SOURCES if any(name.split(".")[0] == library for name in imported(path))}
    assert users == layers


def test_the_library_and_the_command_line_load_no_dashboard():
    script = "import sys, quantlab.cli; quantlab.cli._parser(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).split()
    assert not {"streamlit", "plotly"} & set(loaded)


def test_every_exported_name_is_documented():
    reference = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in quantlab.__all__ if not re.search(rf"`{name}[`(]", reference)] == []


def test_text_columns_have_a_type_that_pandas_2_knows():
    """Use `texts.TEXT`: in pandas 2, the type "str" makes the word "nan" of a missing cell."""
    named = re.compile(r'(astype\(|dtype( [=!]= |=))"str"')
    assert [path.name for path in SOURCES if named.search(path.read_text(encoding="utf-8"))] == []


def test_each_table_that_is_shipped_has_its_notice():
    notices = (ROOT / "quantlab/examples/NOTICES.md").read_text(encoding="utf-8")
    tables = [path.name for path in (ROOT / "quantlab").rglob("*.csv")]
    assert tables and [name for name in tables if name not in notices] == []
