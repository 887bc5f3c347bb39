import io
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from partition_ref import testing
from partition_ref.cli.main import main
from partition_ref.oracle.operations import OPERATIONS
from partition_ref.oracle.protocol import replies

SERVE = ["--", sys.executable, "-m", "partition_ref", "serve"]
FEW = ["--op", "subside", "--count", "8"]
HELLO = """
import json, os, subprocess, sys, time
input()
print(json.dumps({"protocol": 1, "operations": ["subside", "box"], **%r}), flush=True)
"""
ALWAYS_FALSE = """
for line in sys.stdin:
    assert set(json.loads(line)) == {"id", "op", "input"}
    print(json.dumps({"id": json.loads(line)["id"], "output": False}), flush=True)
"""


@pytest.fixture
def port(tmp_path):
    def command(body, **hello):
        path = tmp_path / "my port; echo.py"
        path.write_text(HELLO % hello + body)
        return ["--", sys.executable, path]

    return command


def failing_ids():
    return [case.id for case in testing.cases("subside", count=8) if case.answer.outputs == [True]]


def test_the_server_passes_its_own_check(cli):
    status, out, _ = cli("check", "--count", 1, "--digits", 42, "--timeout", 100, *SERVE)
    verdict = f"PASS: {len(OPERATIONS)} passed, 0 failed, 0 known, 0 skipped"
    assert (status, out.splitlines()[-1]) == (0, verdict)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_the_javascript_port(cli):
    port = Path(__file__).parents[2] / "docs/ports/port.js"
    status, out, _ = cli(
        "check", "--digits", 12, "--edition", 1, "--format", "json", "--", "node", port
    )
    assert (status, json.loads(out)["passed"] > 300) == (0, True)


def test_a_failure_is_reported_with_the_command_that_repeats_it(cli, port):
    status, out, _ = cli("check", *FEW, "--ulps", 3, *port(ALWAYS_FALSE))
    assert (status, f"{len(failing_ids())} failed" in out, "Failures by flag:" in out) == (
        1,
        True,
        True,
    )
    repeat = shlex.split(next(x for x in out.splitlines() if "repeat:" in x))[2:]
    status, again, _ = cli(*repeat)
    assert (status, again.splitlines()[-1]) == (1, "FAIL: 0 passed, 1 failed, 0 known, 0 skipped")
    assert again.startswith("Reals: 3 ulps")
    report = json.loads(cli("check", *FEW, "--format", "json", *port(ALWAYS_FALSE)).out)
    assert [failure["id"] for failure in report["failures"]] == failing_ids()
    sizes = [len(json.dumps(case.input)) for case in testing.cases(ids=failing_ids(), count=8)]
    assert len(json.dumps(report["operations"][0]["smallest_failure"]["input"])) == min(sizes)


def test_junit_keeps_a_ports_text_as_text(cli, port, tmp_path):
    nasty = ALWAYS_FALSE.replace("False", r"'<a>&\x00\ud800'") + "    sys.exit('\\x1b]]>')"
    assert (
        cli("check", *FEW, "--format", "junit", "-o", tmp_path / "r.xml", *port(nasty)).status == 1
    )
    cases, run = root = ElementTree.parse(tmp_path / "r.xml").getroot()
    counts = ("tests", "failures", "errors", "skipped")
    assert [[element.get(count) for count in counts] for element in (cases, run, root)] == [
        ["8", "2", "0", "6"],
        ["1", "0", "1", "0"],
        ["9", "2", "1", None],
    ]
    assert "<a>&" in cases.find("testcase/failure").get("message")
    assert "]]>" in run.find("testcase/error").get("message")


def test_known_failures(cli, port, tmp_path):
    def run(ids, *selection):
        (tmp_path / "known").write_text("# why\n\n" + "".join(f"{x} # note\r\n" for x in ids))
        return cli(
            "check", *FEW, *selection, "--known-failures", tmp_path / "known", *port(ALWAYS_FALSE)
        )

    passing = next(
        case.id for case in testing.cases("subside", count=8) if case.id not in failing_ids()
    )
    assert run(failing_ids()).status == run(failing_ids(), "--id", passing).status == 0
    for extra, words in [(passing, "is listed as a known failure"), ("subside-00", "no case has")]:
        status, out, _ = run([*failing_ids(), extra])
        assert (status, words in out) == (1, True)


def test_what_the_handshake_leaves_out(cli, port):
    status, out, _ = cli("check", "--op", "norm", "--count", 2, *port(ALWAYS_FALSE))
    assert (status, "no case was run" in out) == (1, True)
    assert cli("check", "--count", 2, *port("", operations=[])).status == 1
    limited = port(ALWAYS_FALSE, numbers="float64", errors=False, operations=["membership", "box"])
    out = cli("check", "--flag", "illegal", "--edition", 1, *limited).out
    assert "Skipped 5: the port does not check its input." in out
    assert "works in doubles, which cannot hold" in out
    assert "got an answer, not the error" in out


@pytest.mark.parametrize(
    ("body", "hello", "words"),
    [
        ("time.sleep(60)", {}, "gave no reply in 1.5 s"),
        ("while True: sys.stderr.write('x' * 9999)", {}, "gave no reply"),
        (
            "input(); sys.exit('boom')",
            {},
            "exited with status 1\n  Its standard error ends:\n    boom",
        ),
        ("os.close(1); time.sleep(60)", {}, "closed its output"),
        ("while True: sys.stdout.write('x' * 9999)", {}, "over the limit of 1,000,000 bytes"),
        ("while True: print('{}')", {}, "did not copy the request's id"),
        ("os.write(1, b'\\xff debug\\n')", {}, "debug' is not JSON"),
        ("print('[1]')", {}, "is no JSON object"),
        ("", {"protocol": 2}, "bad handshake: its protocol is 2"),
        ("", {"numbers": "float"}, "its numbers are 'float'"),
        ("", {"operations": ["x"]}, "there is no operation 'x'"),
    ],
)
def test_a_misbehaving_port_gets_a_verdict(cli, port, body, hello, words):
    timeout = 1.5 if "no reply" in words else 30
    status, out, _ = cli("check", *FEW, "--timeout", timeout, *port(body, **hello))
    assert (status, len(out) < 5000) == (1, True)
    assert words in out


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs process groups")
def test_neither_a_port_nor_its_children_are_left_running(cli, port, tmp_path):
    os.mkfifo(tmp_path / "alive")
    watcher = os.open(tmp_path / "alive", os.O_RDONLY | os.O_NONBLOCK)
    body = f"""
held = os.open({str(tmp_path / "alive")!r}, os.O_WRONLY)
os.write(held, b"x")
os.fork()
print("garbage", flush=True)
time.sleep(20)
os.write(held, b"still running")
"""
    assert cli("check", *FEW, *port(body)).status == 1
    os.set_blocking(watcher, True)
    with open(watcher, "rb") as pipe:
        assert pipe.read() == b"x"


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM", "SIGQUIT"])
def test_a_signal_to_the_runner_stops_the_port(name, port, tmp_path):
    stop, alive = getattr(signal, name), tmp_path / "alive"
    os.mkfifo(alive)
    body = f"held = open({str(alive)!r}, 'w'); time.sleep(20); held.write('still running')"
    command = [*SERVE[1:-1], "check", *FEW, *port(body + "; held.close()")]
    with (
        subprocess.Popen(command, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)) as runner,
        open(alive) as pipe,
    ):
        runner.send_signal(stop)
        assert (pipe.read(), runner.wait()) == ("", 130)


def test_a_report_that_cannot_be_written_is_refused_before_the_port_starts(cli, tmp_path):
    command = ["--", sys.executable, "-c", f"open({str(tmp_path / 'started')!r}, 'w')"]
    status, _, err = cli("check", *FEW, "-o", tmp_path / "absent/r.txt", *command)
    assert (status, "absent" in err, os.listdir(tmp_path)) == (2, True, [])


def test_a_file_of_answers(cli, tmp_path):
    def run(lines):
        (tmp_path / "a.jsonl").write_text(
            "\ufeff" + "\r\n".join(map(json.dumps, lines)) + "\r\n\r\n"
        )
        return cli("check", "--count", 3, "--answers", tmp_path / "a.jsonl")

    right = [{"id": x.id, **x.answer.reply_json()} for x in testing.cases("norm", count=3)]
    assert run(right[::-1]).out.endswith("PASS: 3 passed, 0 failed, 0 known, 0 skipped\n")
    assert "there is no answer" in run(right[1:]).out
    assert "no case has the answered ids ['norm-0']" in run([*right, {"id": "norm-0"}]).out
    assert "line 4: 'norm-" in run([*right, right[0]]).err
    assert (
        "3 passed, 3 failed" in run([{"protocol": 1, "operations": ["norm", "mass"]}, *right]).out
    )
    assert run([]).status == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "give either"),
        (["--", "no-such-program"], "cannot start 'no-such-program'"),
        (["--timeout", "0", *SERVE], "--timeout must be above 0"),
        (["--digits", "1001", *SERVE], "at most 1,000"),
        (["--op", "x", *SERVE], "no operation 'x'"),
    ],
)
def test_bad_usage(cli, words, message):
    status, _, err = cli("check", *words)
    assert (status, message in err) == (2, True)


def test_the_server_answers_each_bad_line_and_goes_on():
    good = b'{"id":7,"op":"john_error","input":{"p":1,"n1":"inf","n2":"inf","distance":2}}'
    lines = {
        b"": "bad-json",
        b"\xff": "bad-json",
        b"x" * 16_500_000: "past-limit",
        b'{"op":"nothing"}': "unknown-operation",
        b'{"op":"box","input":{"box":3}}': "bad-input",
        b'{"id":[],"op":"box"}': "not-a-number",
        good.replace(b'"p"', b'"q"'): "bad-input",
        good.replace(b"2}", b"1e999999999}"): "past-limit",
        b'{"protocol":1,"digits":5}': None,
        good: None,
    }
    found = list(map(json.loads, replies(io.BytesIO(b"\n".join(lines)))))
    assert [reply.get("error") for reply in found] == list(lines.values())
    assert (found[-1]["id"], found[-1]["output"]) == (7, "0.15866")


def test_the_server_passes_the_largest_requests_and_replies(cli):
    ids = ["tree_1-0cede42f1a21", "tree_1-aef879e866ec", "tree_2-2581ccd091e1"]
    long = (case for case in testing.cases("split_gini") if case.size > 1_000_000)
    ids.append(min(long, key=lambda case: case.size).id)
    out = cli("check", *(f"--id={x}" for x in ids), "--timeout", 60, *SERVE).out
    assert out.splitlines()[-1] == "PASS: 4 passed, 0 failed, 0 known, 0 skipped"


def test_after_a_handshake_the_server_keeps_to_the_limit_on_a_line(monkeypatch):
    request = b'{"op":"john_error","input":{"p":1,"n1":2,"n2":2,"distance":2}}\n'
    for limit, keys in (999, ["output", "expected"]), (99, ["output"]), (9, ["error", "message"]):
        monkeypatch.setattr("partition_ref.oracle.protocol.MAX_PROTOCOL_LINE_BYTES", limit)
        alone, _, greeted = map(
            json.loads, replies(io.BytesIO(b'%s{"protocol":1}\n%s' % (request, request)))
        )
        assert (list(alone)[1:], list(greeted)[1:]) == (["output", "expected"], keys)


def test_an_illegal_input_is_sent_if_the_protocol_asks_its_error(cli, port):
    given = '{"box":{"a":["0"],"b":["1"],"r":[1]},"point":["nan"]}'
    assert cli("check", "--op", "membership", "--input", given, *SERVE).status == 0
    status, _, err = cli("check", "--op", "t_sf", "--input", '{"df":-1,"nc":0,"x":1}', *SERVE)
    assert (status, "df is" in err) == (2, True)


def test_a_crash_does_not_exit_as_a_fault_does(capsys, monkeypatch):
    monkeypatch.setattr("partition_ref.cli.demo.run", lambda arguments: [][0])
    assert main(["demo"]) == 70
    assert "IndexError" in capsys.readouterr().err
