"""What a user does on a page that runs without a browser."""

import re

from quantlab import words
from quantlab.designs import DESIGNS


def plain(markdown):
    return markdown.replace("\\", "").replace("\u2060", "")


def labelled(widgets, label):
    return next(each for each in widgets if label in plain(each.label))


def press(page, label):
    return labelled(page.button, label).click().run()


def upload(page, name, content, zone="validation", *, then=None):
    """Drop a file in the zone for a purpose, after pressing Change if that is not on show.

    `then` is the button that says what becomes of the earlier file.
    """
    if not _zones(page, zone):
        press(page, "Change")
    _zones(page, zone)[0].set_value((name, content, "text/csv")).run()
    assert not page.exception
    return press(page, then) if then else page


def _zones(page, purpose):
    return [each for each in page.file_uploader if each.key.startswith(f"upload_{purpose}")]


def fill(page, **numbers):
    for label, value in numbers.items():
        labelled(page.text_input, label.replace("_", " ")).set_value(str(value)).run()
    return page


def say(page, question, answer):
    """Answer a question, or pick from a list."""
    return labelled([*page.radio, *page.selectbox, *page.segmented_control], question).set_value(answer).run()


def reply(page, *answers):
    """Answer the questions about files in turn."""
    for answer in answers:
        assert "One question" in words_on(page)
        page.main.radio[0].set_value(answer).run()
    return page


def strip(page):
    """The facts of the data strip, by their names."""
    facts = (re.fullmatch(r"\*\*(.+?):\*\* (.*)", each.value) for each in page.main.markdown)
    return {fact[1]: plain(fact[2]) for fact in facts if fact}


def chosen(page, sampling):
    assert sampling in DESIGNS
    return labelled(page.radio, "How were the labelled rows chosen?").set_value(sampling).run()


def follow(page, name, **query):
    """Follow a link within the same tab."""
    page.query_params.clear()
    page.query_params.update({key: str(value) for key, value in query.items()})
    return page.switch_page(f"pages/{name}.py").run()


def answers(page):
    """The page's answers, which are none while it asks a question."""
    assert not page.exception
    boxes = [box for box in page.main if getattr(getattr(box, "proto", None), "id", "").find("-answer_") >= 0]
    return [plain(box.markdown[0].value) for box in boxes]


def words_on(page):
    main = page.main
    return plain(" ".join(each.value for each in (*main.markdown, *main.caption, *main.info, *main.warning)))


def python_on(page):
    """Run the page's Python, and return what it prints."""
    printed = []
    code = next(each.value for each in page.code if each.language == "python")
    exec(code, {"print": lambda *values, **_: printed.extend(values)})
    return printed


def shows(page, result):
    """Whether the first answer has this result's value and limits."""
    return all(words.percent(each) in answers(page)[0] for each in (result.value, result.low, result.high))


def address(page):
    """The query in the address bar."""
    return dict(page.session_state["_visit"].shown)
