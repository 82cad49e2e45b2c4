"""Times thirty iterations of hmmlearn with scaling: sequences.py STEPS.csv labels|numbers."""

import sys
import time

import numpy
from hmmlearn.hmm import CategoricalHMM, GaussianHMM

SETTINGS = {"n_iter": 30, "tol": -numpy.inf, "implementation": "scaling", "random_state": 1}


def main(path: str, kind: str) -> None:
    rows = numpy.loadtxt(path, delimiter=",")
    lengths = numpy.unique(rows[:, 0], return_counts=True)[1]
    if kind == "labels":
        model, steps = CategoricalHMM(8, **SETTINGS), rows[:, 1:2].astype(int)
    else:
        # Given means keep its k-means start out of the timing.
        model, steps = GaussianHMM(8, init_params="stc", **SETTINGS), rows[:, 2:3]
        model.means_ = numpy.arange(8.0).reshape(8, 1)
    start = time.perf_counter()
    model.fit(steps, lengths)
    print(time.perf_counter() - start)


main(*sys.argv[1:])
