import pytest

from tests.pages.user import upload


@pytest.fixture
def give(tmp_path, monkeypatch):
    """Uploads a frame or a text, which the page's Python then finds under the same name."""
    monkeypatch.chdir(tmp_path)

    def run(page, content, name="rows.csv", zone="validation", **options):
        text = content if isinstance(content, str) else content.to_csv(index=False)
        (tmp_path / name).write_text(text)
        return upload(page, name, text.encode(), zone, **options)

    return run
