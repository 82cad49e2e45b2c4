"""Lists the cells that pyAgrum reads in each exported file, and has it write the network again."""

import csv
import json
from pathlib import Path
from typing import Any, Iterator

import pyagrum


def cells(network: Any) -> Iterator[dict[str, Any]]:
    for name in network.names():
        table = network.cpt(name)
        for cell in table.loopIn():
            given = cell.todict(withLabels=True)
            state = given.pop(name)
            yield {"variable": name, "given": given, "state": state, "probability": table.get(cell)}


def main() -> None:
    with open("pyagrum.csv", "w", newline="", encoding="utf-8") as report:
        for path in map(Path, ["plain.bif", "plain.bifxml", "marked.bifxml"]):
            network = pyagrum.loadBN(str(path))
            file_format = "bif" if path.suffix == ".bif" else "xmlbif"
            content = ""
            # pyAgrum does not escape labels in the XML that it writes.
            if path.stem != "marked":
                copy = Path("copy" + path.suffix)
                pyagrum.saveBN(network, str(copy))
                content = copy.read_text(encoding="utf-8")
            csv.writer(report).writerow(
                ["pyAgrum", path.stem, file_format, json.dumps(list(cells(network))), content]
            )


if __name__ == "__main__":
    main()
