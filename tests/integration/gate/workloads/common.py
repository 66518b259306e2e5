"""A real, tiny training run for the workloads to build on."""

import sys
from pathlib import Path


def fit(weight=0.0, rate=0.01):
    """One epoch of fitting y = 3x. Returns the weight and the loss."""
    for x in range(1, 9):
        weight -= rate * (weight * x - 3 * x) * x
    return weight, (weight - 3) * (weight - 3)


def save(weight):
    Path("out").mkdir(exist_ok=True)
    Path("out/model").write_text(f"{weight}\n")


def train(weight=0.0):
    weight, loss = fit(weight)
    print(f"Epoch loss: {loss}")
    save(weight)
    return weight


def run_named(functions):
    functions[sys.argv[1]]()
