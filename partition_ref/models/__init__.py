"""Other libraries' trees and ensembles, as exact functions of floating-point rows.

This folder holds the representation. Start at `imported.py`, which is one tree, and then
`model.py`, a sum of trees. `programs.py` runs the real libraries, to check our reading of them.

readers/    scikit-learn, XGBoost, LightGBM, ONNX and our JSON forms
criteria/   the split criteria of CART
compare/    whether two models are the same function
audit/      whether a fitted tree is the right one for its data
"""
