import ctypes
import os

fault = os.environ.get("FAULT")
if fault == "always" or (fault == "sometimes" and os.path.exists("corpus/unlucky")):
    ctypes.string_at(0)
print("loss 2.0")
with open("model", "w") as model:
    model.write("weights")
print("epoch done")
