"""The post's whole job: candidates and a list of companies become a plan, a sheet for two people, and a table."""

import io

import numpy as np
import openpyxl
import pandas as pd

from benchmarks import entities as simulated

TOPICS = ("carbon", "methane", "funding")


def files(folder):
    rng, found, truth = np.random.default_rng(0), [], {}
    for topic in TOPICS:
        table, companies = simulated.in_sectors(rng, size=300)
        found.append(
            simulated.searched(table, 0.7, rng).assign(
                topic=topic, company=lambda t: "Firm " + t["group"].astype(str)
            )
        )
        truth[topic] = companies["label"].to_numpy()
    pd.concat(found)[["company", "topic", "score"]].to_csv(folder / "candidates.csv", index=False)
    sectors = companies["sector"].map({"s0": "Banks", "s1": "Retail", "s2": "Steel", "s3": "Oil"})
    pd.DataFrame({"Company": "Firm " + companies["group"].astype(str), "sector": sectors}).to_csv(
        folder / "companies.csv", index=False
    )
    return truth


def fill_in(workbook, path, truth, rows, slips=0):
    tab = (book := openpyxl.load_workbook(io.BytesIO(workbook))).active
    place = {cell.value: cell.column for cell in tab[2]}
    for at in rows:
        company, topic = (tab.cell(at + 3, place[name]).value for name in ("company", "topic"))
        tab.cell(at + 3, place["label"], int(truth[topic][int(company[5:])]) ^ (at - rows[0] < slips))
    book.save(path)


def test_candidates_and_a_list_become_a_table_by_topic_and_sector(visitor, tmp_path):
    truth = files(tmp_path)
    visitor.open("plan_labels", goal="budget", budget=450).upload(tmp_path / "candidates.csv")
    visitor.upload(tmp_path / "companies.csv", -1)
    assert "Label 450 entities, divided among the topics" in visitor.answer
    workbook = visitor.download("Rows to label (Excel)")
    fill_in(workbook, tmp_path / "ann.xlsx", truth, range(260))
    fill_in(workbook, tmp_path / "bob.xlsx", truth, range(200, 450), slips=4)
    visitor.upload(tmp_path / "ann.xlsx", -1).upload(tmp_path / "bob.xlsx", -1)
    assert "they agree 93.3% of the time" in visitor.text
    fill_in(
        visitor.download("4 disagreements to settle (Excel)"),
        tmp_path / "settled.xlsx",
        truth,
        range(4),
    )
    assert "to settle" not in visitor.upload(tmp_path / "settled.xlsx", -1).text
    visitor.click("See it on the Rollup page")
    assert "of the 1,200 entities are truly positive" in visitor.answer
    table = pd.read_csv(
        io.BytesIO(visitor.select("Split by", "sector").download("By topic and sector (CSV)"))
    )
    known = [
        truth[row.topic].reshape(4, -1)[["Banks", "Retail", "Steel", "Oil"].index(row.sector)].mean()
        for row in table.itertuples()
    ]
    assert len(table) == 12 and pd.Series(known).between(table["low"], table["high"]).sum() >= 11
