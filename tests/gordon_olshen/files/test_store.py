import json
import os
import stat
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import partition_ref as pr
from partition_ref import strategies
from partition_ref.data.json_text import parse_json
from partition_ref.data.whole import refuse_overwriting, write_whole
from partition_ref.gordon_olshen.files.store import document_of, from_document
from tests.helpers import basic, box, refused


def through_json(value):
    return from_document(json.loads(json.dumps(document_of(value))), "it")


@given(strategies.tied_samples(), st.sampled_from("124").flatmap(strategies.rules))
def test_a_tree_loads_back_equal(sample, rule):
    tree = pr.fit(*sample, rule, prior_f="sample", losses=("3/2", 1))
    for value in tree, tree.merged(), tree.partition:
        assert through_json(value) == value


@given(strategies.boxes(3), strategies.measures(2))
def test_boxes_and_measures_load_back_equal(region, measure):
    assert [through_json(x) for x in (region, region.core, measure)] == [
        region,
        region.core,
        measure,
    ]


@pytest.mark.parametrize(
    "labels", [("é\n", "\ud800"), (-(10**30), 7), (False, True), (0.1, float("inf")), ("1", 1)]
)
def test_labels_keep_their_type(labels, tmp_path):
    pr.save(pr.fit([[0], [1]], labels), tmp_path / "t.json")
    predicted = pr.load(tmp_path / "t.json").predict([[0], [1]])
    assert [(type(x), x) for x in predicted] == [(type(x), x) for x in labels]


def test_readings_and_linear_coordinates_survive():
    X = [["0.1", 0.3, 1], ["0.10000000000000000001", 0.3, 1]]
    for fictitious in [], [pr.Linear([0, 1, "1/3"])]:
        tree = pr.fit(X, "FG", fictitious=fictitious)
        assert through_json(tree) == tree
        with refused("cannot tell"):
            through_json(tree).predict([[0.1, 0.3, 1]])
    assert through_json(pr.fit([["5/9"], [1]], "FG")).predict([[5 / 9]]) == ["F"]


def test_a_users_schedule_is_not_saved_but_its_tree_is():
    X, rule = [[0], [1], [2]], pr.Rule3(k=2, schedule=lambda path, size: (0, size - 1))
    tree = pr.fit(X, "FGF", rule)
    loaded = through_json(tree)
    assert loaded == tree
    assert pr.verify(loaded, X, "FGF", rule=rule).ok
    with refused("does not hold its schedule"):
        pr.verify(loaded, X, "FGF")


def test_what_could_not_be_loaded_is_not_saved(tmp_path):
    for value, words in [
        (pr.fit([[0], [1]], "FG", fictitious=[sum]), "only Linear"),
        (pr.BasicBox([0], ["1e100000"], [0]), "could not be read back"),
        ("tree", "cannot be saved"),
    ]:
        with refused(words):
            pr.save(value, tmp_path / "t.json")
    assert not list(tmp_path.iterdir())


def stored_values():
    X = [["0.5", y, 0.1 * y] for y in range(4)] + [["1/3", 0, 0.0]]
    tree = pr.fit(X, [1, 2, 1, 2, 2], pr.Rule2(k=3, m=0), fictitious=[pr.Linear([1, -1, 0])])
    return {
        "tree": tree,
        "box": box("(0,1) (0,inf)", "{0} [0,1/2]"),
        "basic-box": basic("(-inf,1/3]"),
        "partition": pr.Partition([basic("[0,1)"), basic("{1}")], basic("[0,1]")),
        "measure": pr.DiscreteMeasure({(0, "1/2"): "1/3", (1, 1): "2/3"}),
    }


@pytest.mark.parametrize(("name", "value"), stored_values().items())
def test_files_of_format_version_1_still_open(name, value, data):
    assert pr.load(data / "stored" / f"{name}-1.json") == value


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda d: d.update(version=2), "format version is 2"),
        (lambda d: d.update(format="x"), "'format' is 'x'"),
        (lambda d: d.pop("nodes"), "'nodes' is missing"),
        (lambda d: d["nodes"].pop(), "ends before the tree does"),
        (lambda d: d["nodes"].append({}), "complete before node 5"),
        (lambda d: d["nodes"][0].update(f="2"), "node 0: 'f' is '2', but must be an integer"),
        (lambda d: d["nodes"][0].update(f=9), "node 0's counts"),
        (lambda d: d["nodes"][0].update(f=0), "both classes"),
        (lambda d: d["nodes"][1].update(says="G"), "node 1's 'says'"),
        (lambda d: d["nodes"][0].update(cases=[]), "node 0's 'cases'"),
        (lambda d: d["nodes"][0].update(marginals=["2"]), "distribution function"),
        (lambda d: d["nodes"][2].update(marginals=["0"]), "distribution function"),
        (lambda d: d["nodes"][0].update(planes=[]), "a split is"),
        (lambda d: d["nodes"][0]["planes"][0].update(axis=1), "at most 0"),
        (lambda d: d["nodes"][2]["planes"][0].update(threshold="-5"), "divides nothing"),
        (lambda d: d["nodes"][2]["planes"][0].update(threshold="0"), "an earlier node's"),
        (lambda d: d.update(norms=["1"]), "the norms"),
    ],
)
def test_a_damaged_tree_is_refused(damage, words):
    document = document_of(pr.fit([[0], [1], [2]], "FGF", pr.Friedman()))
    damage(document)
    with refused(words):
        from_document(document, "t.json")


def test_json_is_strict_and_exact():
    assert pr.rational(parse_json("[0.1]", "it")[0]) * 10 == 1
    assert parse_json("1" + "0" * 5000, "it") == 10**5000
    assert parse_json("[" * 64 + '"[[\\"["' + "]" * 64, "it")
    for text, words in [
        ("[" * 65 + "]" * 65, "deeper than 64"),
        ("[" * 10**6, "deeper than 64"),
        ('{"a":1,"a":2}', "same key twice"),
        ("[1e999999999]", "past the limit"),
        ("{", "is not JSON"),
    ]:
        with refused(words):
            parse_json(text, "it")


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "kept"
    path.write_text("old")

    def fail_midway(error):
        with write_whole(path) as file:
            file.write("new")
            raise error

    with pytest.raises(KeyboardInterrupt):
        fail_midway(KeyboardInterrupt())
    with pytest.raises(OSError, match=r"No space left: '.*kept'"):
        fail_midway(OSError(28, "No space left"))
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.skipif(os.name != "posix", reason="modes and links")
def test_a_rewrite_keeps_the_files_mode_and_links(tmp_path):
    path, link = tmp_path / "private", tmp_path / "link"
    path.touch(0o600)
    link.symlink_to(path)
    with write_whole(link) as file:
        file.write("new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode)) == ("new", 0o600)


def test_a_read_only_file_is_not_replaced(tmp_path):
    path = tmp_path / "kept"
    path.write_text("old")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        refuse_overwriting(path)
    with pytest.raises(PermissionError, match="read-only"):
        pr.save(pr.BasicBox.unit_cube(1), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.skipif(sys.platform != "linux", reason="/proc")
@pytest.mark.parametrize("mode", "aw")
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/stderr", "/dev/fd/1", "/proc/self/fd/2"])
def test_a_log_behind_a_descriptor_is_added_to(tmp_path, name, mode):
    program = (
        "from partition_ref.data.whole import write_whole\n"
        f"with write_whole({name!r}) as file: file.write('during ')\n"
        "print('after')"
    )
    with open(tmp_path / "log", mode) as log:
        print("before", end=" ", file=log, flush=True)
        subprocess.run([sys.executable, "-c", program], stdout=log, stderr=log, check=True)
    assert (tmp_path / "log").read_text() == "before during after\n"
