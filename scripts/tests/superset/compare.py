"""Imports a dashboard through Superset's API, and compares its charts with plain SQL.

    python compare.py DASHBOARD.zip GUIDE.md
"""

import json
import math
import secrets
import sys
from pathlib import Path
from typing import Any

import psycopg2
from superset.app import create_app

Row = tuple[Any, ...]
Selection = dict[str, list[str]]

QUOTED = "Côte d'Or"
# It has no backslash, which Superset's own WHERE clause doubles.
PUNCTUATED = '"A" levels; 50% :done -- {{ x }}'
SELECTIONS: list[Selection] = [
    {},
    {"region": ["north"]},
    {"region": ["north", "east"]},
    {"region": [QUOTED]},
    {"education": [PUNCTUATED]},
    {"region": ["south", QUOTED], "education": ["degree", PUNCTUATED]},
]

SELECTED = """(SELECT * FROM survey
               WHERE (%(region)s::text[] IS NULL OR region = ANY (%(region)s))
                 AND (%(education)s::text[] IS NULL OR education = ANY (%(education)s))) s"""
VOTES = "(SELECT DISTINCT vote AS party FROM survey WHERE vote IS NOT NULL) v"

# What each chart must show, by another route than its dataset's where there is one.
EXPECTED = {
    "Base": f"SELECT count(*) FROM {SELECTED}",
    "What if": f"""SELECT party, bayes.probability(bayes.load('vote'), %(evidence)s::jsonb, party)
                   FROM {VOTES}""",
    "Predicted vote by region": f"""
        SELECT region, party, avg(bayes.probability(bayes.load('vote'), s, party))
        FROM {SELECTED}, {VOTES} GROUP BY 1, 2""",
    "Key drivers of the vote": """
        SELECT variable, share, lower, upper FROM bayes.importance(bayes.load('vote'))""",
    "Segment sizes": """
        SELECT key, value::float8
        FROM jsonb_each_text(bayes.predict_proba(bayes.load('segments'), '{}'::jsonb))""",
    "Segment profiles": """
        SELECT CASE given WHEN '{}' THEN 'Total' ELSE given ->> 'class' END,
               concat(variable, ': ', state), estimate
        FROM bayes.crosstab(bayes.load('segments')) WHERE variable <> 'class'""",
    "Retraining": """
        SELECT name, 'ok', NULL, 1, extract(epoch FROM started)::float8 * 1000 FROM bayes.runs""",
}


def plain_sql(query: str, selection: Selection) -> list[Row]:
    values: dict[str, Any] = {column: selection.get(column) for column in ("region", "education")}
    with psycopg2.connect("") as connection, connection.cursor() as cursor:
        cursor.execute(query, {**values, "evidence": json.dumps(selection)})
        return list(cursor)


def same_rows(found: list[Row], expected: list[Row]) -> bool:
    def same(a: Any, b: Any) -> bool:
        return math.isclose(a, b) if isinstance(a, float) and b is not None else bool(a == b)

    return 0 < len(found) == len(expected) and all(
        len(row) == len(other) and all(map(same, row, other))
        for row, other in zip(sorted(found), sorted(expected))
    )


class Superset:
    """The API, as an administrator sees it."""

    def __init__(self) -> None:
        app = create_app()
        password = secrets.token_hex()
        with app.app_context():
            users = app.appbuilder.sm
            users.add_user("check", "", "", "check@example.com", users.find_role("Admin"), password)
        self.client = app.test_client()
        self.client.post("/login/", data={"username": "check", "password": password})

    def call(self, method: str, path: str, **request: Any) -> Any:
        response = self.client.open(f"/api/v1/{path}", method=method, **request)
        if response.status_code != 200:
            raise RuntimeError(f"{path}: {response.status}: {response.text}")
        return response.json.get("result")

    def rows(self, dataset: int, query: dict[str, Any]) -> list[Row]:
        request = {"datasource": {"id": dataset, "type": "table"}, "queries": [query]}
        [result] = self.call("POST", "chart/data", json=request)
        return [tuple(row[name] for name in result["colnames"]) for row in result["data"]]


def chart_query(chart: Any, filters: list[Any], selection: Selection) -> dict[str, Any]:
    """The request that the browser makes for a chart: a filter that is not set is left out."""

    def fields(*names: str) -> list[str]:
        values = (chart["form_data"].get(name, []) for name in names)
        return [field for v in values for field in (v if isinstance(v, list) else [v])]

    columns = [
        f["targets"][0]["column"]["name"] for f in filters
        if chart["id"] not in f["scope"]["excluded"]
    ]
    return {
        "columns": fields("x_axis", "groupby", "all_columns"),
        "metrics": fields("metric", "metrics") or None,
        "filters": [{"col": c, "op": "IN", "val": selection[c]} for c in columns if c in selection],
    }


def report(name: str, found: list[Row], expected: list[Row]) -> bool:
    passed = same_rows(found, expected)
    print(f"check {name} ...", "ok" if passed else f"FAILED: got {found}, expected {expected}")
    return passed


def main(bundle: Path, guide: Path) -> bool:
    superset = Superset()
    # The file names no server, so the PG* variables apply; and that server asks for no password.
    with bundle.open("rb") as file:
        form = {"formData": (file, bundle.name), "passwords": '{"databases/bayes.yaml": "unused"}'}
        superset.call("POST", "dashboard/import/", data=form)
    metadata = json.loads(superset.call("GET", "dashboard/bayes")["json_metadata"])
    filters = metadata["native_filter_configuration"]
    charts = {c["slice_name"]: c for c in superset.call("GET", "dashboard/bayes/charts")}
    results = [report("the charts", [(c,) for c in charts], [(c,) for c in EXPECTED])]

    for [target] in (f["targets"] for f in filters):
        column = target["column"]["name"]
        choices = superset.rows(target["datasetId"], {"columns": [column], "metrics": []})
        answers = plain_sql(f"SELECT DISTINCT {column} FROM survey WHERE {column} IS NOT NULL", {})
        results.append(report(f"the choices of {column}", choices, answers))

    for selection in SELECTIONS:
        for name, chart in charts.items():
            dataset = int(chart["form_data"]["datasource"].removesuffix("__table"))
            found = superset.rows(dataset, chart_query(chart, filters, selection))
            expected = plain_sql(EXPECTED[name], selection)
            results.append(report(f"{name}, {selection}", found, expected))

    # The guide shows one of the filters' lists; the other differs only in its column.
    for listed in superset.call("GET", "dataset/"):
        if (name := listed["table_name"]) != "bayes_education":
            shown = listed["sql"].strip() in guide.read_text(encoding="utf-8")
            results.append(report(f"the guide shows {name}", [(shown,)], [(True,)]))

    print(f"{sum(results)} passed, {results.count(False)} failed")
    return all(results)


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1]), Path(sys.argv[2])))
