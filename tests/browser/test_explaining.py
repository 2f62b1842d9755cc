"""A regression from an uploaded file, in the browser."""

import io

import pandas as pd

from quantlab import words
from quantlab.examples import EXAMPLES


def test_two_picked_columns_give_the_table_of_the_pages_python(visitor, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = pd.read_csv(io.BytesIO(EXAMPLES["politeness"].csv))
    rows.assign(label=rows["label"][:300]).to_csv("polite.csv", index=False)
    visitor.open("estimate").click("Use my own data").upload(tmp_path / "polite.csv")
    if not visitor.page.get_by_text("How were the labelled rows chosen?").count():
        visitor.page.get_by_role("radiogroup").get_by_text("gpt4o", exact=True).click()
    visitor.settle().click("At random, from the rows being counted").click("Regression")
    for column in ("hedge", "first_person_plural"):
        visitor.pick("By these columns", column)
    visitor.click("The same in Python")
    printed = []
    exec(visitor.page.locator("code.language-python").inner_text(), {"print": printed.append})
    shown = pd.read_csv(io.BytesIO(visitor.download("As shown: CSV")), dtype=str)
    assert shown["corrected"].str.lstrip("'").tolist() == list(map(words.coefficient, printed[0]["value"]))
    assert shown["term"].tolist() == ["Intercept", "hedge", "first_person_plural"]
    assert rb"first\_person\_plural &" in visitor.download("LaTeX")
