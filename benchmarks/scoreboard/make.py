"""Write docs/scoreboard.md: python benchmarks/scoreboard/make.py [LIBRARY ...] [--size N].

It measures the libraries that are named, or all, and takes the others from its last run. The
logarithms are always measured again.
"""

import argparse
import json
import platform
from pathlib import Path

import logarithms
import page
from libraries import LIBRARIES
from measure import measured
from port import BUILD


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="*", help=f"of {', '.join(LIBRARIES)}; or none")
    parser.add_argument("--size", type=int, default=120, help="fresh cases for each function")
    arguments = parser.parse_args()
    if unknown := set(arguments.libraries) - {*LIBRARIES, "none"}:
        parser.error(f"there is no library {min(unknown)}")
    BUILD.mkdir(parents=True, exist_ok=True)
    results = {}
    for key in LIBRARIES:
        saved = BUILD / f"{key}.json"
        if key in (arguments.libraries or LIBRARIES):
            saved.write_text(json.dumps(measured(key, arguments.size)))
        if saved.exists():
            results[key] = json.loads(saved.read_text())
    docs = Path(__file__).parents[2] / "docs"
    page.write(results, docs, f"{platform.machine()} {platform.system()}")
    logarithms.write()


if __name__ == "__main__":
    main()
