"""scikit-learn's vectoriser with MultinomialNB, on tables small and large."""

from functools import partial
from typing import Any

from common import fetch, measure, report
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline


def run(table: str, size: str) -> Any:
    """Times training and scoring, and returns the first documents' probabilities."""
    rows, load = fetch(f"SELECT topic, array_to_string(words, ' ') AS words FROM {table}")
    documents = rows.words.tolist()
    model = make_pipeline(CountVectorizer(analyzer=str.split), MultinomialNB())
    measure(f"scikit-learn train, {size}", load, partial(model.fit, documents, rows.topic))
    measure(f"scikit-learn score, {size}", load, partial(model.predict, documents))
    return model.predict_proba(documents[:1000])


def main() -> None:
    run("small", "100,000")
    for number, probabilities in enumerate(run("large", "1M"), 1):
        report("scikit-learn: probabilities, 1,000 documents", number, probabilities[0])


main()
