"""Rebuild quantlab/examples/politeness.csv from politeness_gpt4o.csv, which the benchmarks read too.

    python scripts/make_politeness_example.py politeness_gpt4o.csv

quantlab/examples/NOTICES.md has the credit. The labels of 500 random rows are kept.
"""

import sys
from pathlib import Path

import pandas as pd

OUTPUT = Path(__file__).parent.parent / "quantlab" / "examples" / "politeness.csv"


def main(path):
    table = pd.read_csv(path).sample(frac=1, random_state=0, ignore_index=True)
    table["label"] = table["label"].astype("Int64").where(table.index < 500)
    table[["label", "gpt4o", "words", "hedge", "first_person_plural"]].to_csv(OUTPUT, index=False)


if __name__ == "__main__":
    main(sys.argv[1])
