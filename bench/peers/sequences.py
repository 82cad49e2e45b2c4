"""hmmlearn on table steps, from the starts in table starts."""

from typing import Any

import numpy
from common import fetch, measure_iterations, report
from hmmlearn.hmm import CategoricalHMM, GaussianHMM

STATES = 8


def run(kind: str, column: str) -> None:
    rows, load = fetch(f"SELECT id, {column} FROM steps")
    steps, lengths = rows[[column]].to_numpy(), rows.groupby("id").size().to_numpy()
    cells, _ = fetch(f"""SELECT variable, probability, mean, sd FROM starts, bayes.tables({kind})
                         ORDER BY given, state::int""")

    def table(variable: str, field: str = "probability") -> Any:
        return cells[cells.variable == variable][field].to_numpy(copy=True).reshape(STATES, -1)

    def fit(iterations: int) -> Any:
        settings = {"n_iter": iterations, "tol": -numpy.inf, "implementation": "scaling",
                    "init_params": ""}
        if kind == "labels":
            model = CategoricalHMM(STATES, **settings)
            model.emissionprob_ = table("step")
        else:
            model = GaussianHMM(STATES, covars_prior=0, **settings)
            model.means_, model.covars_ = table("step", "mean"), table("step", "sd") ** 2
        model.startprob_, model.transmat_ = table("state").ravel(), table("next_state")
        return model.fit(steps, lengths)

    model = measure_iterations(f"hmmlearn {kind}", load, fit, run=5, full=30)
    report("hmmlearn: log likelihoods, 6 iterations from the same start", kind,
           model.score(steps, lengths))


run("labels", "label")
run("numbers", "number")
