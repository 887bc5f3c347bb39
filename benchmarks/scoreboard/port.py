"""A library as a port: `partition-ref check --digits 6 -- python port.py r noncentral`.

The library runs in a process of its own, which reads a call to a line, and writes its value, its
own bound on the error and any warning. A reply has those last two as `bound` and `warning`.
"""

import hashlib
import json
import os
import select
import subprocess
import sys
from pathlib import Path
from string import Formatter

from libraries import LIBRARIES, Calls, Library, call_text, floats

BUILD = Path(__file__).parents[2] / "build/scoreboard"
CPU_SECONDS = 1

PYTHON = """
import sys, warnings
PREAMBLE
print(VERSION, flush=True)
for call in sys.stdin:
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        try:
            value = float(eval(call))
        except Exception as error:
            value, said = "nan", [error]
    print(value, 0, *(type(x).__name__ for x in said[:1]), flush=True)
"""
R = """
suppressWarnings(PREAMBLE)
cat(format(VERSION), "\\n", sep = "")
input <- file("stdin", "r")
while (length(call <- readLines(input, 1))) {
  said <- ""
  note <- function(condition) { said <<- gsub("\\n", " ", conditionMessage(condition)); NaN }
  value <- withCallingHandlers(tryCatch(eval(str2lang(call)), error = note),
                               warning = function(w) { note(w); invokeRestart("muffleWarning") })
  found <- if (is.list(value)) value else list(Qq = value)
  if (any(found$ifault != 0)) said <- paste("ifault", found$ifault)
  cat(sprintf("%.17g %.17g %s\\n", found$Qq, sum(found$abserr), said))
  flush(stdout())
}
"""
CXX = """
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>
PREAMBLE
std::string said;
#ifdef __GSL_CDF_H__
#include <gsl/gsl_errno.h>
#include <gsl/gsl_version.h>
auto old = gsl_set_error_handler([](const char *why, const char *, int, int) { said = why; });
#endif
double (*calls[])(double *) = {CALLS};
int main() {
  std::puts(std::string(VERSION).c_str());
  int call;
  double x[4], value;
  while (std::fflush(stdout), std::scanf("%d %la %la %la %la", &call, x, x+1, x+2, x+3) == 5) {
    said = "";
    try { value = calls[call](x); } catch (std::exception &) { value = NAN, said = "exception"; }
    std::printf("%.17g 0 %s\\n", value, said.c_str());
  }
}
"""


def keys_of(template: str) -> list[str]:
    return [key for _, key, _, _ in Formatter().parse(template) if key]


def all_templates(library: Library) -> list[str]:
    return [template for calls in library.all_calls for template in calls.templates.values()]


def command(library: Library) -> list[str]:
    """What runs the library. A C++ program is compiled from the very calls that the page shows."""
    source = {"python": PYTHON, "r": R, "c++": CXX}[library.language]
    source = source.replace("(VERSION", f"({library.version}").replace("PREAMBLE", library.preamble)
    if library.language == "python":
        return [sys.executable, "-c", source]
    BUILD.mkdir(parents=True, exist_ok=True)
    if library.language == "r":
        (script := BUILD / f"{library.title}.R").write_text(source)
        return ["Rscript", str(script)]
    bodies = (
        template.format(**{key: f"x[{i}]" for i, key in enumerate(keys_of(template))})
        for template in all_templates(library)
    )
    source = source.replace("CALLS", ",\n".join(f"[](double *x) {{ return {x}; }}" for x in bodies))
    program = BUILD / hashlib.sha256(source.encode()).hexdigest()[:12]
    if not program.exists():
        compiler = [os.environ.get("CXX", "c++"), "-O1", "-xc++", "-", "-o", program]
        subprocess.run([*compiler, *library.linked], input=source, text=True, check=True)
    return [str(program)]


class Worker:
    """The library's process, which is started afresh if a call takes too long or ends it."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.start()

    def start(self) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command(self.library), stdin=pipe, stdout=pipe, text=True)
        if not (line := self.process.stdout.readline()):
            sys.exit(f"{self.library.title} did not start")
        self.version = line.strip()

    def stop(self) -> None:
        self.process.kill()
        self.process.communicate()

    def answer(self, template: str, given: dict) -> dict:
        request = call_text(template, given, self.library.language)
        if self.library.language == "c++":
            numbers = [*(given[key].hex() for key in keys_of(template)), "0", "0"][:4]
            request = " ".join([str(all_templates(self.library).index(template)), *numbers])
        limit = self._cpu_seconds() + CPU_SECONDS
        print(request, file=self.process.stdin, flush=True)
        while not (is_ready := select.select([self.process.stdout], [], [], 0.05)[0]):
            if self._cpu_seconds() > limit:
                break
        if not (line := is_ready and self.process.stdout.readline()):
            self.stop()
            self.start()
            return {"error": "crashed" if is_ready else f"no answer in {CPU_SECONDS} s"}
        value, bound, *warning = line.split()
        return {"output": value, "bound": bound, "warning": " ".join(warning)}

    def _cpu_seconds(self) -> float:
        return int(Path(f"/proc/{self.process.pid}/schedstat").read_text().split()[0]) / 1e9


def reply(worker: Worker, calls: Calls, request: dict) -> dict:
    if "protocol" in request:
        names = list(calls.templates)
        return {"protocol": 1, "operations": names, "numbers": "float64", "errors": False}
    if not calls.covers(given := floats(request["input"])):
        return {"id": request["id"], "error": "the library has no such function"}
    return {"id": request["id"], **worker.answer(calls.templates[request["op"]], given)}


def main(library: str, name: str) -> None:
    worker = Worker(LIBRARIES[library])
    (calls,) = (calls for calls in worker.library.all_calls if calls.name == name)
    for line in sys.stdin:
        print(json.dumps(reply(worker, calls, json.loads(line))), flush=True)
    worker.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
