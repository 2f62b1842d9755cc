import pytest
from streamlit.testing.v1 import AppTest

from benchmarks.common import DATA, ROOT
from quantlab.cli import main


@pytest.fixture(scope="session")
def real_data():
    """The folder of real classifier outputs, which is not part of the project."""
    if not DATA.is_dir():
        pytest.skip("the real data sets are absent: set QUANTLAB_DATA to their folder")
    return DATA


@pytest.fixture
def cli(capsys):
    """Runs the command line, and returns its exit status, standard output and standard error."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def app(monkeypatch):
    """Runs a page without a browser, as if opened by a link with these settings."""
    # The search of every installed package for components finds none, and takes longer than most pages do.
    monkeypatch.setattr("streamlit.components.v2.manifest_scanner.scan_component_manifests", list)

    def run(page, **settings):
        test = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
        if page != "start":
            test.switch_page(f"pages/{page}.py")
        test.query_params.update({key: str(value) for key, value in settings.items()})
        test.run()
        assert not test.exception
        return test

    return run
