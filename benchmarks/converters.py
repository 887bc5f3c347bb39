"""The stock converters to ONNX and the real runtime, for the tests and sweeps of `compare`."""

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


def converted(model, **options):
    """The graph of a fitted model of any of the three libraries, for float32 input."""
    library, columns = type(model).__module__.partition(".")[0], model.n_features_in_
    if library == "sklearn":
        return skl2onnx.to_onnx(model, np.zeros((1, columns), "float32"), **options)
    types = [("x", FloatTensorType([None, columns]))]
    return getattr(onnxmltools, f"convert_{library}")(model, initial_types=types, **options)


def run(graph, rows):
    """onnxruntime's labels, if there are any, and its scores."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(graph.SerializeToString(), options)
    (given,) = session.get_inputs()
    with np.errstate(over="ignore"):
        held = np.array(rows).astype("float32" if "float" in given.type else "float64")
    *labels, scores = session.run(None, {given.name: held})
    if isinstance(scores, list):
        scores = np.array([list(row.values()) for row in scores])
    return labels[0].tolist() if labels else None, scores.reshape(len(rows), -1)


def predicted(model, rows):
    """A fitted estimator's values or probabilities, a row for each row."""
    method = getattr(model, "predict_proba", model.predict)
    return method(np.array(rows)).reshape(len(rows), -1)
