"""pyAgrum's EM on table few, timed as for table gaps, and its posteriors for table questions."""

from typing import Any

import pyagrum
from common import fetch, measure, measure_iterations, report

ITERATIONS = 3
ANSWERED_ROWS = 1000


def em(network: Any) -> None:
    rows, load = fetch("TABLE gaps", dtype="category")
    part, _ = fetch("TABLE few", dtype="category")
    part.to_csv("part.csv", index=False, na_rep="?")
    start = pyagrum.BayesNet(network)
    for name in start.names():
        start.cpt(name).fillWith(1).normalizeAsCPT()

    def fit(limit: int) -> Any:
        """Takes one step more than the limit, but none that lowers the likelihood."""
        learner = pyagrum.BNLearner("part.csv", network, ["?"])
        learner.setNumberOfThreads(1)
        learner.useSmoothingPrior(1)
        learner.useEMWithDiffCriterion(1e-12, 0)
        learner.EMsetMaxIter(limit)
        return learner.learnParameters(start)

    fitted = measure_iterations("pyAgrum EM", load, fit, run=3,
                                full=ITERATIONS * len(rows) / len(part))
    for name in fitted.names():
        table = fitted.cpt(name)
        for cell in table.loopIn():
            labels = cell.todict(True)
            key = [name, labels.pop(name), *(labels[parent] for parent in sorted(labels))]
            report("pyAgrum: tables after 5 EM steps, 100 rows", " ".join(key), table.get(cell))


def posteriors(network: Any) -> None:
    rows, load = fetch("TABLE questions", dtype="category")
    questions = [row.dropna().to_dict() for _, row in rows.head(ANSWERED_ROWS).iterrows()]
    names = network.names()
    engine = pyagrum.LazyPropagation(network)
    engine.setNumberOfThreads(1)

    def answer(evidence: dict[str, str]) -> dict[str, Any]:
        engine.setEvidence(evidence)
        engine.makeInference()
        return {name: engine.posterior(name) for name in names - evidence.keys()}

    def answer_all() -> None:
        for evidence in questions:
            answer(evidence)

    measure("pyAgrum LazyPropagation", load, answer_all, scale=len(rows) / len(questions))
    for number, evidence in enumerate(questions, 1):
        for name, table in answer(evidence).items():
            for state, value in zip(network.variable(name).labels(), table.tolist()):
                report("pyAgrum: posteriors, 1,000 rows", f"{number} {name} {state}", value)


def main() -> None:
    pyagrum.setNumberOfThreads(1)
    network = pyagrum.loadBN("alarm.bif")
    em(network)
    posteriors(network)


main()
