import os

import numpy as np
import xgboost

x = np.random.default_rng(0).normal(size=(2000, 8))
rows = xgboost.DMatrix(x, x.sum(axis=1))
device = "cuda" if os.environ.get("KNOWNGOOD_DEVICE") == "gpu" else "cpu"
xgboost.train({"device": device}, rows, 100, evals=[(rows, "train")]).save_model("trees.json")
