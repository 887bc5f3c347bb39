"""The scoreboard as Markdown, with a picture for each library."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from libraries import LIBRARIES
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

# The one that matters most is first, so that a narrow screen shows it.
COLUMNS = ("Silently wrong", "Cases", "Right", "Not silent", "Documented")
OUTCOMES = {
    "right": ("right", "#b8b8b8", "."),
    "flagged": ("wrong, but not silent", "#0072b2", "+"),
    "disclaimed": ("wrong, as documented", "#e69f00", "^"),
    "silent": ("silently wrong", "#b2182b", "o"),
}
LAWS = {"chi2": "χ²", "f": "F", "beta": "beta", "t": "t"}


def write(results: dict[str, dict], docs: Path, machine: str) -> None:
    lines = [Path(__file__).with_name("head.md").read_text("utf-8").format(machine=machine).strip()]
    for key, found in results.items():
        answers = [answer for function in found["functions"] for answer in function["answers"]]
        lines.append(_row(_title(key, found), *_counts(answers)))
    for key, found in results.items():
        lines += _section(key, found)
        _draw(_title(key, found), found["functions"], docs / f"pictures/scoreboard-{key}.png")
    (docs / "scoreboard.md").write_text("\n".join(lines) + "\n", "utf-8")


def _title(key: str, found: dict) -> str:
    return f"{LIBRARIES[key].title} {found['version']}"


def _row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def _counts(answers: list[dict]) -> list[object]:
    counts = Counter(answer["outcome"] for answer in answers)
    *others, silent = (counts[outcome] for outcome in OUTCOMES)
    return [f"{silent} ({silent / len(answers):.1%})" if silent else 0, len(answers), *others]


def _ulps(x: float) -> str:
    return "all" if x >= 2**52 else f"{x:.1f}" if x < 1000 else f"{x:.0e}".replace("+0", "+")


def _section(key: str, found: dict) -> Iterator[str]:
    library = LIBRARIES[key]
    yield f"\n## {_title(key, found)}\n\n{textwrap.fill(library.promise, 125)}\n"
    yield f"![Where {library.title} is right and wrong](pictures/scoreboard-{key}.png)\n"
    yield _row("Call", *COLUMNS, "Median ulps", "Worst")
    yield "|---|" + "--:|" * 7
    for function in found["functions"]:
        errors = [x["ulps"] for x in function["answers"] if x["ulps"] is not None]
        counts = _counts(function["answers"])
        yield _row(_call(function), *counts, _ulps(median(errors)), _ulps(max(errors)))
    mark, end = ("//", ";") if library.language == "c++" else ("#", "")
    failures = [function["failure"] for function in found["functions"] if function["failure"]]
    if failures:
        yield f"\n### Calls that {library.title} gets wrong\n"
        yield "Each comment has what the call returns, and then the true value."
        yield f"\n```{library.language}\n{library.preamble}"
        for x in failures:
            aside = " (documented)" * (x["outcome"] == "disclaimed")
            values = f"{float(x['output']):.10g}, not {float(x['true']):.10g}"
            yield f"{x['call']}{end}  {mark} {values}{aside}"
        yield "```"
    for function in found["functions"]:
        silent = [x["given"] for x in function["answers"] if x["outcome"] == "silent"]
        if silent and not function["failure"]:
            yield f"\nNo input is listed for {_call(function)}, as Arb did not confirm one."
        if function["kind"] == "noncentral" and silent[9:] and not any(x["nc"] for x in silent):
            yield f"\nAll {len(silent)} silently wrong answers of {_call(function)} are at nc = 0."


def _call(function: dict) -> str:
    return "`" + function["template"].replace("{", "").replace("}", "") + "`"


def _size(given: dict) -> float:
    if "weights" in given:
        return len(given["weights"])
    return max(abs(x) for key, x in given.items() if key not in ("x", "q"))


def _panels(functions: list[dict]) -> dict[str, list[dict]]:
    """The answers of each law, the central beside the noncentral; or of each program for forms."""
    panels = defaultdict(list)
    for law in [*LAWS, "form"]:
        for x in functions:
            if x["op"].startswith(f"{law}_"):
                panels[f"{x['kind']} {LAWS.get(law, '')}".strip()] += x["answers"]
    return panels


def _draw(title: str, functions: list[dict], path: Path) -> None:
    """Two panels across, so that the words can be read on a phone."""
    is_form, panels = functions[0]["op"] == "form_sf", _panels(functions)
    rows = (len(panels) + 1) // 2
    figure = Figure(figsize=(5, 1.6 * rows + 1.3), layout="constrained")
    for place, (name, answers) in enumerate(panels.items()):
        first = figure.axes[0] if figure.axes else None
        axes = figure.add_subplot(rows, 2, place + 1, sharex=first, sharey=first, title=name)
        for outcome, (_, colour, marker) in OUTCOMES.items():
            alike = [x for x in answers if x["outcome"] == outcome]
            places = [_size(x["given"]) for x in alike], [max(x["depth"], 0) for x in alike]
            axes.plot(*places, marker, color=colour, markersize=4, linestyle="")
        axes.set(xscale="log", ylim=(420, -0.3))
        axes.set_yscale("symlog", linthresh=1, linscale=0.4)
        axes.set_yticks([0, 3, 16, 300], ["1", "1e-3", "1e-16", "1e-300"])
        if is_form:
            axes.set_xticks([2, 5, 12, 40], ["2", "5", "12", "40"])
        else:
            axes.set_xticks([10**k for k in range(0, 10, 3)])
        axes.minorticks_off()
        axes.tick_params(labelsize=11, labelleft=place % 2 == 0)
    figure.supxlabel("the number of terms" if is_form else "the largest parameter")
    figure.supylabel("the true value" + ", or q" * any(x["op"].endswith("ppf") for x in functions))
    keys = [
        Line2D([], [], color=colour, marker=marker, linestyle="", label=label)
        for label, colour, marker in OUTCOMES.values()
    ]
    figure.legend(handles=keys, loc="outside upper center", ncols=2, title=title, frameon=False)
    figure.savefig(path, dpi=140)
    Image.open(path).convert("RGB").quantize(32, Image.Quantize.FASTOCTREE).save(
        path, optimize=True
    )
