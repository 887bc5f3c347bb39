"""The CPU time of the runner itself, with a port that only looks its replies up.

python benchmarks/runner.py

Each command runs in a new process. The ratio is to the time of starting up, as `--help` does.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from partition_ref.testing import cases

TIMED = """
import atexit, sys, time
atexit.register(lambda: print(time.process_time(), file=sys.stderr))
from partition_ref.cli.main import main
sys.exit(main(sys.argv[1:]))
"""
REPLAY = """
import json, sys
replies = json.load(open(sys.argv[1]))
input()
operations = sorted({name.rpartition("-")[0] for name in replies})
print(json.dumps({"protocol": 1, "operations": operations, "long_lines": True}), flush=True)
for line in sys.stdin:
    print(replies[line[:100].split('"')[3]], flush=True)
"""


def seconds(*arguments):
    command = [sys.executable, "-c", TIMED, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return float(done.stderr.split()[-1])


def main(folder):
    os.environ["XDG_CACHE_HOME"] = str(folder)
    replies = {x.id: json.dumps({"id": x.id, **x.answer.reply_json()}) for x in cases()}
    (folder / "replies").write_text(json.dumps(replies))
    port = "--timeout", 100, "--", sys.executable, "-c", REPLAY, folder / "replies"
    draw = random.Random(0)
    rows = (
        [*(round(draw.gauss(0, 1), 3) for _ in "abcde"), draw.randrange(2)] for _ in range(2000)
    )
    lines = ["a,b,c,d,e,y", *(",".join(map(str, row)) for row in rows)]
    (folder / "data.csv").write_text("\n".join(lines))
    own = "--data", folder / "data.csv", "--label", "y", "--op", "split_gini", "--op", "tree_1"
    commands = {
        "check --no-cache": ("check", "--no-cache", *port),
        "check (first run)": ("check", *port),
        "check (later runs)": ("check", *port),
        "check --edition 2": ("check", "--edition", 2, *port),
        "check --op quantile_cut": ("check", "--op", "quantile_cut", *port),
        "check --op john_error": ("check", "--op", "john_error", *port),
        "vectors --csv": ("vectors", "--csv", "-o", folder / "csv"),
        "check --data": ("check", *own, *port[:4], "-m", "partition_ref", "serve"),
    }
    start = seconds("check", "--help")
    print("| Command | Seconds | Ratio |\n|---|---|---|")
    for name, arguments in commands.items():
        print(f"| {name} | {(own := seconds(*arguments)):.1f} | {own / start:.1f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as path:
        main(Path(path))
