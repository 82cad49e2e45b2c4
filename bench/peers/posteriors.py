"""Times pyAgrum's posteriors for each row's gaps: posteriors.py NETWORK.bif ROWS.csv.

It answers the first few thousand rows, and scales the time to all of them.
"""

import csv
import sys
import time

import pyagrum

ANSWERED = 5000


def main(network_path: str, rows_path: str) -> None:
    with open(rows_path, newline="") as file:
        rows = list(csv.DictReader(file))
    questions = [({name: state for name, state in row.items() if state},
                  [name for name, state in row.items() if not state]) for row in rows[:ANSWERED]]
    network = pyagrum.loadBN(network_path)
    engine = pyagrum.LazyPropagation(network)
    engine.setNumberOfThreads(1)
    for _ in range(3):
        start = time.perf_counter()
        for evidence, gaps in questions:
            engine.setEvidence(evidence)
            engine.makeInference()
            for name in gaps:
                engine.posterior(name)
        print((time.perf_counter() - start) * len(rows) / len(questions))


main(*sys.argv[1:])
