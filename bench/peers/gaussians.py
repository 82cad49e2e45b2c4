"""scikit-learn's GaussianMixture on table points, from the starts in table starts."""

import json
import warnings
from typing import Any

import numpy
from common import fetch, measure_iterations, report
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

CLASSES = 5


def start_of(name: str, columns: list[str]) -> tuple[Any, Any]:
    """Each class's means and precision matrix, from our chain of regressions."""
    cells, _ = fetch(f"""SELECT given ->> 'class' AS k, variable, mean, sd,
                                coalesce(slopes, '{{}}') AS slopes
                         FROM starts, bayes.tables(model)
                         WHERE name = '{name}' AND mean IS NOT NULL""")
    means, precisions = [], []
    for _, part in cells.groupby("k"):
        part = part.set_index("variable").loc[columns]
        slopes = [[json.loads(row).get(column, 0) for column in columns] for row in part.slopes]
        residuals = numpy.eye(len(columns)) - slopes
        means.append(numpy.linalg.solve(residuals, part["mean"]))
        precisions.append(residuals.T @ numpy.diag(part.sd ** -2) @ residuals)
    return numpy.array(means), numpy.array(precisions)


def run(name: str, covariance: str, rows: Any, load: float) -> None:
    points = numpy.ascontiguousarray(rows)
    means, full = start_of(name, list(rows.columns))
    precisions = {"diag": full.diagonal(axis1=1, axis2=2), "full": full, "tied": full[0]}

    def fit(iterations: int) -> Any:
        return GaussianMixture(
            CLASSES, covariance_type=covariance, tol=0, max_iter=iterations, reg_covar=0,
            init_params="random_from_data", weights_init=numpy.full(CLASSES, 1 / CLASSES),
            means_init=means, precisions_init=precisions[covariance]).fit(points)

    model = measure_iterations(f"scikit-learn {name}", load, fit, run=20, full=100)
    report("Log likelihoods, 21 iterations from the same start", name,
           model.score(points) * len(points))


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    rows, load = fetch("TABLE points")
    for name, covariance in ("diagonal", "diag"), ("full", "full"), ("tied", "tied"):
        run(name, covariance, rows, load)


main()
