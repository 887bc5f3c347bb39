"""Other libraries' trees and ensembles, as exact functions of floating-point rows.

This folder holds the representation. Start at `doubles.py` (sets of doubles) and `fork.py` (one
split), then `imported.py` (one tree) and `model.py` (a sum of trees, with bounds on its rounding).
A model as imported here is called our *reading* of it. `programs.py` runs the real libraries, and
`library_check.py` checks the reading against what they predict.

readers/    scikit-learn, XGBoost, LightGBM, ONNX and our JSON forms
criteria/   the split criteria of CART
compare/    whether two models are the same function
audit/      whether a fitted tree is the right one for its data
"""
