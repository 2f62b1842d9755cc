"""Tables that take another shape before their roles are found."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from quantlab import words
from quantlab.counts.spec import NO_CLASSIFIER
from quantlab.readers.answers import Options
from quantlab.readers.roles.amounts import columns_by_topic
from quantlab.readers.tables import Container, Scan, Table


def reshaped(table: Table, options: Options) -> tuple[Table, Options]:
    """With a verdict of no for rows that have no classifier; or a line for each topic where a line holds several."""
    if options.flagged == NO_CLASSIFIER:
        options = replace(options, score="")
        return Table(_unflagged(table.container), options), options
    if options.given("score", "flagged", "total", "topic") or not (topics := columns_by_topic(table.head)):
        return table, options
    options = replace(options, topic="topic", total="N", flagged="K")
    return Table(_by_topic(table, topics), options), options


def _unflagged(container: Container) -> Container:
    def batches(scan: Scan) -> Iterator[pd.DataFrame]:
        scan.names = None
        return (batch.assign(**{NO_CLASSIFIER: 0}) for batch in container(scan))

    return batches


def _by_topic(wide: Table, topics: dict[str, tuple[str, str]]) -> Container:
    def batches(scan: Scan) -> Iterator[pd.DataFrame]:
        table = wide.first(float("inf"))
        rest = table.drop(columns=list({name for pair in topics.values() for name in pair}))
        scan.said += [*wide.scan.notes, f"Each line has N and K for {words.rows(len(topics), 'topic')}."]
        yield pd.concat(
            [rest.assign(topic=topic, N=table[n], K=table[k]) for topic, (n, k) in topics.items()]
        )

    return batches
