"""Readers that turn other libraries' models into a `Model`, and lone trees into an `ImportedTree`.

Start at `model_sources.py` (`import_model`), which recognises a source and picks its reader:
`from_xgboost.py`, `from_lightgbm.py`, `sklearn_ensembles.py`, `onnx_graph.py` or `model_json.py`.
Each passes its nodes to `tree_builder.py`.

`sklearn_pipelines.py` reads a whole pipeline. `sklearn_steps.py` and `onnx_steps.py` say what is
done to each column before the trees, and `preprocessing.py` pulls the trees back through that.

`sources.py` (`import_tree`) does the same for the lone trees that the audit takes, with
`from_sklearn.py` and `json_form.py`.
"""
