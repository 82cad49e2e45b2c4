"""Five-fold log loss and fitting time of LightGBM and of logistic regression, on each table."""

import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import lightgbm
import numpy
from common import T, fetch, report
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

QUIETLY: dict[str, object] = {"num_threads": 1, "verbose": -1}
INNER_FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)

# From rows to the probability of each class, and the seconds that the fit took.
Fit = tuple[Callable[[Any], Any], float]


def timed(job: Callable[[], T]) -> tuple[T, float]:
    """Returns a job's result and its processor time."""
    start = time.process_time()
    result = job()
    return result, time.process_time() - start


def fit_boosting(inputs: Any, classes: Any) -> Fit:
    """Tries trees of 4 and 31 leaves. Only the better size's cross-validation is timed."""
    n = int(classes.max()) + 1
    task = {"objective": "binary" if n == 2 else "multiclass", "num_class": 1 if n == 2 else n}
    rows = lightgbm.Dataset(inputs, classes, params=QUIETLY, free_raw_data=False)
    _, binning = timed(rows.construct)
    folds = list(INNER_FOLDS.split(inputs, classes))
    trials: list[tuple[float, int, float, dict[str, object]]] = []
    for leaves in (4, 31):
        settings: dict[str, object] = {**task, **QUIETLY, "num_leaves": leaves}
        history, seconds = timed(partial(lightgbm.cv, settings, rows, 1000, folds,
                                         callbacks=[lightgbm.early_stopping(20, verbose=False)]))
        losses = next(values for key, values in history.items() if key.endswith("-mean"))
        trials.append((losses[-1], len(losses), seconds, settings))
    _, rounds, choosing, settings = min(trials, key=lambda trial: trial[0])
    model, fitting = timed(partial(lightgbm.train, settings, rows, rounds))

    def predict(held: Any) -> Any:
        chances = model.predict(held, num_threads=1)
        return numpy.column_stack([1 - chances, chances]) if n == 2 else chances

    return predict, binning + choosing + fitting


def fit_logistic(inputs: Any, classes: Any) -> Fit:
    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    states = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    model = make_pipeline(
        make_column_transformer((numbers, make_column_selector(dtype_include="number")),
                                remainder=states),
        LogisticRegressionCV(Cs=numpy.logspace(-3, 3, 10), cv=INNER_FOLDS, scoring="neg_log_loss",
                             max_iter=1000))
    _, seconds = timed(partial(model.fit, inputs, classes))
    return model.predict_proba, seconds


def fit_base_rate(_: Any, classes: Any) -> Fit:
    shares = numpy.bincount(classes) / len(classes)
    return lambda held: numpy.tile(shares, (len(held), 1)), 0


def validate(fit: Callable[[Any, Any], Fit], rows: Any) -> tuple[float, float]:
    """Returns the log loss of the held-out rows, and the seconds of all five fits."""
    inputs = rows.drop(columns=["y", "fold"])
    classes = rows["y"].cat.codes.to_numpy()
    loss = seconds = 0.0
    for fold in range(5):
        held = (rows["fold"] == fold).to_numpy()
        predict, fitting = fit(inputs[~held], classes[~held])
        loss -= numpy.log(predict(inputs[held])[numpy.arange(held.sum()), classes[held]]).sum()
        seconds += fitting
    return loss / len(rows), seconds


def fetch_table(name: str) -> tuple[Any, float]:
    texts, _ = fetch(f"""SELECT attname FROM pg_attribute
                         WHERE attrelid = '"{name}"'::regclass AND atttypid = 'text'::regtype""")
    return fetch(f'TABLE "{name}"', dtype=dict.fromkeys(texts["attname"], "category"),
                 keep_default_na=False, na_values=[""])


def main() -> None:
    warnings.simplefilter("ignore", FutureWarning)
    tables = {name: fetch_table(name) for name in fetch("TABLE tables")[0]["name"]}
    for name, (rows, _) in tables.items():
        report("The same folds: log loss of the base rate", name, validate(fit_base_rate, rows)[0])
    for peer, fit in (("LightGBM", fit_boosting), ("scikit-learn", fit_logistic)):
        total = 0.0
        for name, (rows, _) in tables.items():
            loss, seconds = validate(fit, rows)
            report(f"{peer} loss", name, loss)
            report(f"{peer} seconds", name, seconds)
            total += seconds
        report(peer, "run", total)
        report(peer, "load", sum(load for _, load in tables.values()))


main()
