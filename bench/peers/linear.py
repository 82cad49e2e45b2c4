"""scikit-learn's ridge regression on table t."""

from functools import partial

from common import fetch, measure, report
from sklearn.linear_model import Ridge


def main() -> None:
    rows, load = fetch("TABLE t")
    target = rows.pop("y").to_numpy()
    inputs = rows.to_numpy()
    model = Ridge(alpha=1, fit_intercept=False)
    measure("scikit-learn Ridge", load, partial(model.fit, inputs, target))
    for name, coefficient in zip(rows.columns, model.coef_):
        report("scikit-learn: coefficients", name, coefficient)


main()
