"""Times scikit-learn's vectoriser with MultinomialNB: words.py DOCUMENTS.csv train|score."""

import csv
import sys
import time

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline


def main(path: str, task: str) -> None:
    with open(path, newline="") as file:
        topics, documents = zip(*csv.reader(file))
    model = make_pipeline(CountVectorizer(analyzer=str.split), MultinomialNB())
    if task == "score":
        model.fit(documents, topics)
    for _ in range(3):
        start = time.perf_counter()
        if task == "score":
            model.predict(documents)
        else:
            model.fit(documents, topics)
        print(time.perf_counter() - start)


main(*sys.argv[1:])
