"""The cache of long inputs saves time, and never changes what a port is sent."""

import json
import sys
import zlib

import pytest

from partition_ref import testing
from partition_ref.oracle.stress import store

SERVE = "--", sys.executable, "-m", "partition_ref", "serve"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "partition-ref"


@pytest.fixture
def long_cases():
    return [x for x in testing.cases("split_gini") if 4000 < x.size < 9000][:2]


def passes(cli, case, *options):
    return "PASS: 1 passed" in cli("check", "--id", case.id, *options, *SERVE).out


def test_a_second_run_does_not_rebuild_the_input(cli, folder, long_cases, monkeypatch):
    case, _ = long_cases
    assert passes(cli, case)
    assert json.loads(zlib.decompress((folder / case.id).read_bytes())) == case.input
    monkeypatch.delattr(store, "built")
    assert passes(cli, case)


@pytest.mark.parametrize("damage", ["empty", "cut short", "not compressed", "another case's"])
def test_a_damaged_file_is_replaced(cli, folder, long_cases, damage):
    case, other = long_cases
    right = case.input_line.encode()
    contents = {
        "empty": b"",
        "cut short": zlib.compress(right)[:200],
        "not compressed": right,
        "another case's": zlib.compress(other.input_line.encode()),
    }
    folder.mkdir()
    (folder / case.id).write_bytes(contents[damage])
    assert passes(cli, case)
    assert zlib.decompress((folder / case.id).read_bytes()) == right


def test_a_run_goes_on_where_no_cache_can_be_made(cli, folder, long_cases):
    folder.write_text("a file in the folder's place")
    assert passes(cli, long_cases[0])
    assert folder.read_text() == "a file in the folder's place"


def test_nothing_is_written_with_no_cache_or_for_the_users_own_input(cli, folder, long_cases):
    case, _ = long_cases
    assert passes(cli, case, "--no-cache")
    assert cli("check", "--op", "split_gini", "--input", case.input_line, *SERVE).status == 0
    assert not folder.exists()


def test_a_relative_folder_is_ignored(cli, tmp_path, long_cases, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", "relative")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert passes(cli, long_cases[0])
    kept = [x.relative_to(tmp_path).as_posix() for x in tmp_path.rglob("*") if x.is_file()]
    assert kept == [f"home/.cache/partition-ref/{long_cases[0].id}"]


def test_the_command_that_repeats_a_failure_keeps_no_cache(cli, long_cases):
    hello = 'input(); print(\'{"protocol":1,"operations":["split_gini"]}\')'
    port = "--", sys.executable, "-c", hello
    assert "--no-cache --" in cli("check", "--no-cache", "--id", long_cases[0].id, *port).out
