"""What the Python peers share: reading from the server, timing, and rows for bench.reported."""

import os
import subprocess
import time
from collections.abc import Callable
from typing import Any, TypeVar

import pandas

T = TypeVar("T")


def timed(job: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    result = job()
    return result, time.perf_counter() - start


def fetch(query: str, **options: Any) -> tuple[Any, float]:
    """Exports a query's rows and loads them. Returns a frame, and the seconds that both took."""
    def export_and_load() -> Any:
        copy = f"COPY ({query}) TO STDOUT CSV HEADER"
        subprocess.run(["psql", "-Xq", "-o", "export.csv", "-c", copy], check=True)
        return pandas.read_csv("export.csv", **options)

    return timed(export_and_load)


def report(name: str, key: object, value: float) -> None:
    print(f'"{name}","{key}",{float(value)!r}')


def measure(name: str, load: float, job: Callable[[], T], scale: float = 1) -> T:
    """Runs a job up to three times, or for two seconds, and returns its result."""
    report(name, "load", load)
    runs: list[float] = []
    while True:
        result, seconds = timed(job)
        report(name, "run", seconds * scale)
        runs.append(seconds)
        if len(runs) >= min(3, int(os.environ["BENCH_ROUNDS"])) or sum(runs) >= 2:
            return result


def measure_iterations(name: str, load: float, fit: Callable[[int], T], run: int, full: float) -> T:
    """Scales the time of `run` iterations to `full`, and returns the fit after `run` + 1.

    Taking away the time of a one-iteration fit leaves out the set-up.
    """
    fit(1)
    _, short = timed(lambda: fit(1))
    result, long = timed(lambda: fit(run + 1))
    report(name, "load", load)
    report(name, "run", max(long - short, 0) * full / run)
    return result
