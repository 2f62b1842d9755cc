"""The true labels of the Inspect logs in logs/, worked out from the answers' own words."""

from pathlib import Path

from quantlab.loading import load

PAIR = [Path(__file__).parent / "logs" / name for name in ("alpha.eval", "beta.json")]


def read_compared(logs, labels=None, **answers):
    return load(logs, labels=labels, systems=True, **answers)


def is_right(rows):
    return (rows["output"] == "It is " + rows["target"].astype(str)).map({True: "yes", False: "no"})


def sheet_of_labels(prompts=40):
    """As a person would keep it: the id, the model's short name and a mark."""
    rows = read_compared(PAIR).table.dropna(subset="output")
    rows = rows.assign(model=rows["system"].str.removeprefix("mockllm/"), human=is_right(rows))
    return rows.loc[rows["id"].astype(int) <= prompts, ["id", "model", "human"]].reset_index(drop=True)
