"""Times GaussianMixture: gaussians.py POINTS.csv COVARIANCE K ITERATIONS.

The difference between a long fit and a short one leaves out the set-up.
It is scaled to ITERATIONS.
"""

import sys
import time
import warnings

import numpy
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture


def main(path: str, covariance: str, classes: str, iterations: str) -> None:
    points = numpy.loadtxt(path, delimiter=",")

    def seconds(steps: int) -> float:
        model = GaussianMixture(
            int(classes), covariance_type=covariance, tol=0, max_iter=steps,
            init_params="random_from_data", random_state=1)
        start = time.perf_counter()
        model.fit(points)
        return time.perf_counter() - start

    warnings.simplefilter("ignore", ConvergenceWarning)
    seconds(1)
    print((seconds(21) - seconds(1)) / 20 * int(iterations))


main(*sys.argv[1:])
