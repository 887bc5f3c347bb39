"""Hand-made ONNX graphs against onnxruntime: every mode, version and layout."""

import dataclasses
import math
import re
import sys
from fractions import Fraction
from random import Random

import pytest

import partition_ref as pr
from partition_ref.testing import assert_same_predictions
from tests.helpers import refused
from tests.models.zoo import (
    converted,
    fitted,
    need_a_current_runtime,
    np,
    onnx,
    onnxmltools,
    run,
    skl2onnx,
)

helper = onnx.helper
MODES = ["LEQ", "LT", "GTE", "GT", "EQ", "NEQ", "MEMBER"]
STUMP = {
    "nodes_treeids": [0, 0, 0],
    "nodes_nodeids": [0, 1, 2],
    "nodes_modes": ["BRANCH_LEQ", "LEAF", "LEAF"],
    "nodes_featureids": [0, 0, 0],
    "nodes_values": [0.5, 0.0, 0.0],
    "nodes_truenodeids": [1, 0, 0],
    "nodes_falsenodeids": [2, 0, 0],
}


def graph(operator, attributes, version=3, dtype="float32", after=()):
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    need_a_current_runtime()
    outputs = [helper.make_tensor_value_info("y", kind if version == 5 else 1, [None, None])]
    if operator.endswith("Classifier"):
        outputs.insert(0, helper.make_tensor_value_info("label", 7, [None]))
    names = ["s" if after and x.name == "y" else x.name for x in outputs]
    node = helper.make_node(operator, ["x"], names, domain="ai.onnx.ml", **attributes)
    x = helper.make_tensor_value_info("x", kind, [None, 2])
    sets = [helper.make_opsetid("ai.onnx.ml", version), helper.make_opsetid("", 17)]
    nodes = [node, *(helper.make_node(name, ["s"], ["y"]) for name in after)]
    return helper.make_model(
        helper.make_graph(nodes, "g", [x], outputs), opset_imports=sets, ir_version=10
    )


def stump(weights=(1.0, 2.0), labels=None, after=(), **changes):
    prefix = "class" if labels else "target"
    leaves = {"treeids": [0, 0], "nodeids": [1, 2], "ids": [0, 0], "weights": weights}
    given = STUMP | {f"{prefix}_{key}": x for key, x in leaves.items()}
    given |= {"classlabels_int64s": labels} if labels else {"n_targets": 1}
    return graph(
        f"TreeEnsemble{'Classifier' if labels else 'Regressor'}", given | changes, after=after
    )


def random_graph(random, version, dtype, has_lone_leaf=False):
    def tensor(values, kind=dtype):
        return onnx.numpy_helper.from_array(np.array(values, kind))

    targets, nodes, roots = random.choice([1, 2, 3]), [], []
    modes = random.choice([MODES[:6], ["EQ"], [random.choice(MODES[:6])], MODES[4:]])
    modes = [mode for mode in modes if version == 5 or mode != "MEMBER"]

    def grow(tree, depth):
        nodes.append(node := {"tree": tree, "id": len(nodes), "mode": None})
        is_lone = has_lone_leaf and tree == 0
        if not is_lone and (depth == 0 or (depth < 3 and random.random() < 0.7)):
            node |= {"mode": random.choice(modes), "axis": random.choice([0, 0, 1])}
            node |= {"value": random.choice([0, 0.1, 1, 2, 3, 40, -2]), "nan": random.randrange(2)}
            node |= {"set": random.sample([0, 1, 2, 3, 29, 30], random.randint(1, 3))}
            node |= {"true": grow(tree, depth + 1), "false": grow(tree, depth + 1)}
        else:
            outputs = random.sample(
                range(targets), 1 if version == 5 else random.randint(1, targets)
            )
            node["weights"] = [(output, random.choice([0.1, 1.0, -3.0])) for output in outputs]
        return node

    roots += [grow(tree, 0) for tree in range(2)]
    if has_lone_leaf and version == 5:  # A root must be a split, so both its sides are the leaf.
        roots[0] = {"mode": "LEQ", "value": 0, "true": roots[0], "false": roots[0]}
        nodes.insert(0, roots[0])
    forks, leaves = [x for x in nodes if x["mode"]], [x for x in nodes if not x["mode"]]
    mean, transform = random.randrange(2), random.choice([0, 0, 0, 0, 1, 2])
    listed = forks if version == 5 else nodes
    given = {
        "n_targets": targets,
        "nodes_featureids": [x.get("axis", 0) for x in listed],
        "nodes_missing_value_tracks_true": [x.get("nan", 0) for x in listed],
    }
    if version == 5:
        for side in "true", "false":
            children = [x[side] for x in forks]
            given[f"nodes_{side}leafs"] = [int(not x["mode"]) for x in children]
            given[f"nodes_{side}nodeids"] = [
                (forks if x["mode"] else leaves).index(x) for x in children
            ]
        if sets := [v for x in forks if x["mode"] == "MEMBER" for v in (*x["set"], math.nan)]:
            given["membership_values"] = tensor(sets)
        given |= {
            "tree_roots": list(map(forks.index, roots)),
            "nodes_modes": tensor([MODES.index(x["mode"]) for x in forks], "uint8"),
            "nodes_splits": tensor([x["value"] for x in forks]),
            "leaf_targetids": [x["weights"][0][0] for x in leaves],
            "leaf_weights": tensor([x["weights"][0][1] for x in leaves]),
            "aggregate_function": 1 - mean,
            "post_transform": transform,
        }
        return graph("TreeEnsemble", given, 5, dtype)
    votes = [(x["tree"], x["id"], *vote) for x in leaves for vote in x["weights"]]
    keys = ("target_treeids", "target_nodeids", "target_ids", "target_weights")
    given |= dict(zip(keys, zip(*votes, strict=True), strict=True)) | {
        "nodes_treeids": [x["tree"] for x in nodes],
        "nodes_nodeids": [x["id"] for x in nodes],
        "nodes_modes": [f"BRANCH_{x['mode']}" if x["mode"] else "LEAF" for x in nodes],
        "nodes_values": [float(x.get("value", 0)) for x in nodes],
        "nodes_truenodeids": [x.get("true", x)["id"] for x in nodes],
        "nodes_falsenodeids": [x.get("false", x)["id"] for x in nodes],
        "base_values": [random.choice([0.0, 0.3])] * targets,
        "aggregate_function": ["SUM", "AVERAGE"][mean],
        "post_transform": ["NONE", "SOFTMAX", "LOGISTIC"][transform],
    }
    if version == 3:
        for key in "nodes_values", "target_weights", "base_values":
            given[f"{key}_as_tensor"] = tensor(given.pop(key))
    return graph("TreeEnsembleRegressor", given, version, dtype)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("version", [1, 3, 5])
def test_random_operators_are_read_as_onnxruntime_runs_them(version, dtype):
    read, rounds = 0, 30
    for seed in [*range(rounds), 184, 331]:  # In the last two, onnxruntime merges a chain wrongly.
        made = random_graph(Random(seed), version, dtype)
        try:
            model = pr.import_model(made)
        except pr.InputError as error:
            assert re.search("a chain of BRANCH_EQ|runtimes treat differently", str(error))  # noqa: PT017
            continue
        read += 1
        assert_same_predictions(model, lambda rows, made=made: run(made, rows)[1], missing=True)
    assert read > rounds / 2


def test_a_first_tree_of_one_leaf_takes_the_weights_of_leaves_that_are_merged_away():
    with refused("a first tree of one leaf"):
        pr.import_model(random_graph(Random(1453), 5, "float32", has_lone_leaf=True))
    # The second tree asks whether x is 1, then whether it is 2, and both give the same weight.
    given = {
        "nodes_treeids": [0, 1, 1, 1, 1, 1],
        "nodes_nodeids": [0, 0, 1, 2, 3, 4],
        "nodes_modes": ["LEAF", "BRANCH_EQ", "LEAF", "BRANCH_EQ", "LEAF", "LEAF"],
        "nodes_featureids": [0] * 6,
        "nodes_values": [0.0, 1.0, 0.0, 2.0, 0.0, 0.0],
        "nodes_truenodeids": [0, 1, 0, 3, 0, 0],
        "nodes_falsenodeids": [0, 2, 0, 4, 0, 0],
    }
    leaves = {"treeids": [0, 1, 1, 1], "nodeids": [0, 1, 3, 4], "ids": [0] * 4}
    weights = (0.25, 0.125, 0.125, 0.5)
    with refused("a first tree of one leaf"):
        pr.import_model(
            stump(weights, [0, 1], **given, **{f"class_{key}": x for key, x in leaves.items()})
        )
    made = stump(weights, **given, **{f"target_{key}": x for key, x in leaves.items()})
    assert_same_predictions(made, lambda rows: run(made, rows)[1])


@pytest.mark.parametrize("transform", ["NONE", "LOGISTIC"])
@pytest.mark.parametrize("weights", [(0.25, 0.75), (-0.25, 0.25)])
@pytest.mark.parametrize("base", [{}, {"base_values": [-0.5]}, {"base_values": [0.375]}])
def test_two_classes(transform, weights, base):
    made = stump(weights, [7, 3], post_transform=transform, **base)
    assert_same_predictions(made, lambda rows: run(made, rows)[1])
    assert_same_predictions(made, lambda rows: run(made, rows)[0], output="class")


def test_a_label_that_changes_at_one_half_is_found():
    made = stump((0.25, 0.75), [0, 1], post_transform="LOGISTIC")
    right = dataclasses.replace(pr.import_model(made), cutoff=0, program=None)
    (witness,) = pr.compare(right, made).witnesses
    assert (witness.kind, witness.classes, witness.gap) == ("class", (1, 0), 0)
    assert run(made, [witness.row])[0] == [0]


def test_a_factor_after_exp_is_a_base_with_its_doubt():
    def tripled(**changes):
        made = stump(after=["Exp"], **changes)
        made.graph.node[-1].output[0] = "power"
        made.graph.node.append(helper.make_node("Mul", ["power", "three"], ["y"]))
        made.graph.initializer.append(helper.make_tensor("three", 1, [], [3]))
        return made

    model = pr.import_model(made := tripled())
    log_3 = Fraction("1.098612288668109691395245236922525704647")
    assert abs(model.base[0] - log_3) < model.base_error < 1e-15
    assert_same_predictions(model, lambda rows: run(made, rows)[1])
    with refused("the ONNX node 'Mul'"):
        pr.import_model(tripled(base_values=[-1.0]))


@pytest.mark.parametrize("name", ["lgb", "lgb-forest"])
def test_a_sum_split_among_operators_is_one_model(name):
    kind = onnxmltools.convert.common.data_types.FloatTensorType
    parts = onnxmltools.convert_lightgbm(
        fitted(name), initial_types=[("x", kind([None, 4]))], split=2
    )
    assert_same_predictions(parts, lambda rows: run(parts, rows)[1])
    assert pr.compare(parts, converted(name)).same is True


def test_an_input_for_each_column_gives_the_names():
    pandas = pytest.importorskip("pandas")
    from sklearn import compose, pipeline, tree

    frame = pandas.DataFrame({"a": [0, 1, 2, 3], "b": [0, 1, 0, 1]}, dtype="float32")
    swap = compose.ColumnTransformer([("both", "passthrough", ["b", "a"])])
    model = pipeline.make_pipeline(swap, tree.DecisionTreeRegressor()).fit(frame, [1, 5, 2, 7])
    read = pr.import_model(skl2onnx.to_onnx(model, frame[:1]))
    assert (read.names, read.raw(frame[["b", "a"]])) == (("a", "b"), [(1,), (5,), (2,), (7,)])
    assert pr.compare(model, read, missing=False).same is True


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"after": ["Relu"]}, "the ONNX node 'Relu'"),
        ({"aggregate_function": "MAX"}, "the aggregate 'MAX'"),
        ({"post_transform": "PROBIT"}, "the transform 'PROBIT'"),
        ({"labels": [0, 1], "class_ids": [0, 1]}, "two classes that is not one sum"),
        ({"labels": [0, 1], "base_values": [1.0, 2.0]}, "two classes that is not one sum"),
        ({"labels": [0, 1], "after": ["Exp"]}, "the ONNX node 'Exp'"),
        ({"labels": [0, 1, 2], "weights": [-1.0, 1.0]}, "a class without a score"),
        ({"target_nodeids": [1, 1]}, "two weights for one output"),
        ({"target_ids": [0, 1]}, "do not fit 1 outputs"),
        ({"nodes_truenodeids": [0, 0, 0]}, "node 0 of tree 0 is reached twice"),
        ({"nodes_truenodeids": [9, 0, 0]}, "it is damaged"),
        ({"nodes_featureids": [-1, 0, 0]}, "it is damaged"),
        ({"nodes_nodeids": [0, 1, 1]}, "listed twice"),
        ({"nodes_values": [math.nan, 0.0, 0.0]}, "a threshold is NaN"),
        ({"weights": [math.inf, 0.0]}, "not finite"),
    ],
)
def test_refusals(changes, words):
    with refused(words):
        pr.import_model(stump(**changes))


def test_a_weight_that_is_absent_or_on_no_leaf_is_refused_where_it_counts():
    lone = {"target_treeids": [0], "target_nodeids": [1], "target_ids": [0]}
    assert_same_predictions(made := stump([1.0], **lone), lambda rows: run(made, rows)[1])
    valued = stump([1.0], nodes_values=[0.5, 0.0, 9.0], **lone)
    assert run(valued, [[1, 1]])[1].tolist() == [[9]]
    with refused("a value in nodes_values but no weight"):
        pr.import_model(valued)
    stray = {"class_treeids": [0, 0, 0], "class_nodeids": [1, 2, 0], "class_ids": [0, 0, 1]}
    inner = stump([0.25, 0.75, 1.0], [7, 3], **stray)
    assert run(inner, [[0, 0]])[1].tolist() == [[-0.25, 0.25]]
    with refused("two classes that is not one sum"):
        pr.import_model(inner)


def test_a_negative_column_and_a_tie_for_the_last_class_are_refused():
    made = stump()
    made.graph.node[0].input[0] = "chosen"
    pick = helper.make_node("ArrayFeatureExtractor", ["x", "i"], ["chosen"], domain="ai.onnx.ml")
    made.graph.node.insert(0, pick)
    made.graph.initializer.append(helper.make_tensor("i", 7, [1], [-1]))
    with refused("the ONNX node 'ArrayFeatureExtractor'"):
        pr.import_model(made)
    made = converted("bagging-three")
    (node,) = (x for x in made.graph.node if x.op_type == "ArgMax")
    node.attribute.append(helper.make_attribute("select_last_index", 1))
    with refused("the ONNX node 'ArgMax'"):
        pr.import_model(made)


def test_without_the_extra_the_message_has_the_install_line(monkeypatch):
    data = stump().SerializeToString()
    monkeypatch.setitem(sys.modules, "onnx", None)
    with refused('pip install ".[onnx]"', kind=pr.MissingExtraError):
        pr.import_model(data)


def test_a_leaf_without_a_weight_is_refused_below_a_test_of_equality():
    one_weight = {"target_treeids": [0], "target_nodeids": [2], "target_ids": [0]}
    assert pr.import_model(stump((2.0,), **one_weight)).raw([[0, 0], [1, 0]]) == [(0,), (2,)]
    with refused("BRANCH_EQ and a leaf that has no weight"):
        pr.import_model(stump((2.0,), nodes_modes=["BRANCH_EQ", "LEAF", "LEAF"], **one_weight))
