"""The stock converters to ONNX and the real runtime, for the tests and sweeps of `compare`."""

from functools import cache

import numpy as np
import onnxmltools
import onnxruntime
from onnxmltools.convert.common.data_types import FloatTensorType
from sklearn import linear_model

# skl2onnx 1.20 imports two classes that scikit-learn 1.10 has dropped. Trees need neither.
for _name in "PassiveAggressiveClassifier", "PassiveAggressiveRegressor":
    if not hasattr(linear_model, _name):
        setattr(linear_model, _name, type(_name, (), {}))

import skl2onnx  # noqa: E402

_TYPES = {"float": "float32", "double": "float64", "int64": "int64", "string": object}


def converted(model, **options):
    """The graph of a fitted model of any of the three libraries, for float32 input."""
    library, columns = type(model).__module__.partition(".")[0], model.n_features_in_
    if library == "sklearn":
        return skl2onnx.to_onnx(model, np.zeros((1, columns), "float32"), **options)
    types = [("x", FloatTensorType([None, columns]))]
    return getattr(onnxmltools, f"convert_{library}")(model, initial_types=types, **options)


def converted_pipeline(model, frame, options=None):
    """The graph of a pipeline that was fitted on a frame, for float32, int64 and text.

    It has an input for each column if the pipeline picks columns by name, and otherwise one matrix.
    """
    _register_boosters()
    frame = frame[:1].astype({x: "float32" for x in frame if frame[x].dtype == float})
    is_by_name = "ColumnTransformer" in repr(getattr(model, "steps", [()])[0])
    sample = frame if is_by_name or object in list(frame.dtypes) else frame.to_numpy()
    return skl2onnx.to_onnx(model, sample, options=options, target_opset={"": 17, "ai.onnx.ml": 3})


@cache
def _register_boosters():
    """Let skl2onnx convert a pipeline that ends in a booster, as its tutorial does."""
    import lightgbm
    import xgboost
    from onnxmltools.convert.lightgbm.operator_converters.LightGbm import convert_lightgbm
    from onnxmltools.convert.xgboost.operator_converters.XGBoost import convert_xgboost
    from skl2onnx.common import shape_calculator as shapes

    options = {"nocl": [True, False], "zipmap": [True, False, "columns"]}
    for library, stem, convert in (
        (xgboost, "XGB", convert_xgboost),
        (lightgbm, "LGBM", convert_lightgbm),
    ):
        for kind in "Classifier", "Regressor":
            shape = getattr(shapes, f"calculate_linear_{kind.lower()}_output_shapes")
            name, own = stem + kind, options if kind == "Classifier" else None
            skl2onnx.update_registered_converter(
                getattr(library, name), name, shape, convert, options=own
            )


def run(graph, rows):
    """onnxruntime's labels, if there are any, and its scores."""
    return _run(graph, lambda _: np.array(rows), len(rows))


def run_on_frame(graph, frame):
    """Like `run`. An input takes the frame's column of its name, or if there is none, them all."""
    return _run(graph, lambda x: frame[[x] if x in frame else frame.columns].to_numpy(), len(frame))


def _run(graph, cells_of, count):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    session = onnxruntime.InferenceSession(graph.SerializeToString(), options)
    with np.errstate(over="ignore"):
        feed = {x.name: cells_of(x.name).astype(_TYPES[x.type[7:-1]]) for x in session.get_inputs()}
    *labels, scores = session.run(None, feed)
    if isinstance(scores, list):
        scores = np.array([list(row.values()) for row in scores])
    return labels[0].tolist() if labels else None, scores.reshape(count, -1)


def predicted(model, rows):
    """A fitted estimator's values or probabilities, a row for each row."""
    method = getattr(model, "predict_proba", model.predict)
    return method(np.array(rows)).reshape(len(rows), -1)
