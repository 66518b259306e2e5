"""The copying model in DyNet 2.1.2, in explicit batches. DyNet's matrices are features x time."""

from __future__ import annotations

import importlib
import sys
from pathlib import Path
from typing import Any, Callable

from ocrfix import machine
from ocrfix.alphabet import Alphabet
from ocrfix.backends import FRAMEWORKS, Decoder, Runtime, Training, dynet_memory
from ocrfix.copynet import network as sizes
from ocrfix.copynet.batches import Array, Batch, Steps, width
from ocrfix.copynet.decoding import BATCH, restore
from ocrfix.copynet.training import fit
from ocrfix.errors import HostError
from ocrfix.progress import Progress

Expression = Any
# Importing DyNet chooses its device and memory for good, so `_start` does it when they are known.
dy: Any = None
_pools: dynet_memory.Pools | None = None


def _start(characters: int, batch: int, runtime: Runtime, seed: int) -> dynet_memory.Pools:
    global dy, _pools
    if _pools:
        return _pools
    free = machine.free_gpu_memory() if runtime.gpu else machine.free_memory()
    source = width(FRAMEWORKS["dynet"].chunk)
    # A correction is at most twice as long as its chunk.
    _pools = dynet_memory.plan(characters, source, 2 * source, batch, free)
    config = importlib.import_module("dynet_config")
    # DyNet takes a seed of 0 to mean none.
    config.set(mem=str(_pools), random_seed=seed + 1, requested_gpus=int(runtime.gpu))
    del sys.argv[1:]
    dy = importlib.import_module("dynet")
    if runtime.gpu and not any("GPU" in str(name) for name in dy.available_devices()):
        raise HostError("DyNet was not installed with GPU support. Use a CUDA image.")
    return _pools


class Network:
    def __init__(self, characters: int, batch_limit: int) -> None:
        self.batch_limit = batch_limit
        self._model = dy.ParameterCollection()
        self._embedding = self._model.add_lookup_parameters(
            (characters, sizes.EMBEDDING), init=dy.NormalInitializer(0, 1)
        )
        self._parameters: dict[str, Any] = {}
        for name, size in (
            ("forward", sizes.ENCODER),
            ("backward", sizes.ENCODER),
            ("decoder", sizes.DECODER),
        ):
            self._add(name, 4 * size, sizes.EMBEDDING)
            self._parameters[f"{name}.state"] = self._model.add_parameters((4 * size, size))
        features = sizes.DECODER + sizes.MEMORY
        self._add("query", sizes.MEMORY, features)
        self._add("hidden", sizes.HIDDEN, features + sizes.MEMORY)
        self._add("generate", characters, sizes.HIDDEN)
        self._add("gate", 1, sizes.HIDDEN)
        self._trainer = dy.AdamTrainer(self._model)
        self._trainer.set_clip_threshold(sizes.CLIP)
        self._trainer.set_sparse_updates(False)
        self._training = False

    def _add(self, name: str, outputs: int, inputs: int) -> None:
        self._parameters[f"{name}.weight"] = self._model.add_parameters((outputs, inputs))
        self._parameters[f"{name}.bias"] = self._model.add_parameters(outputs, init=0)

    def _linear(self, name: str, inputs: Expression) -> Expression:
        product = self._parameters[f"{name}.weight"] * inputs
        return dy.colwise_add(product, self._parameters[f"{name}.bias"])

    def _drop(self, values: Expression) -> Expression:
        return dy.dropout(values, sizes.DROPOUT) if self._training else values

    def _embed(self, characters: Array) -> list[Expression]:
        return [self._drop(dy.lookup_batch(self._embedding, row)) for row in characters.T.tolist()]

    def _lstm(self, name: str, inputs: list[Expression], state: Any) -> tuple[list[Any], Any]:
        weights = [self._parameters[f"{name}.{part}"] for part in ("weight", "state", "bias")]
        size, batch = weights[1].shape()[1], inputs[0].dim()[1]
        output, cell = state or (dy.zeros(size, batch_size=batch),) * 2
        outputs = []
        for value in inputs:
            gates = dy.vanilla_lstm_gates(value, output, *weights)
            cell = dy.vanilla_lstm_c(cell, gates)
            output = dy.vanilla_lstm_h(cell, gates)
            outputs.append(output)
        return outputs, (output, cell)

    def _encode(self, source: Array) -> tuple[Expression, Expression]:
        """The encoder's states, and their transpose scaled for attention."""
        inputs = self._embed(source)
        forward, _ = self._lstm("forward", inputs, None)
        backward, _ = self._lstm("backward", inputs[::-1], None)
        both = [dy.concatenate_cols(forward), dy.concatenate_cols(backward[::-1])]
        memory = self._drop(dy.concatenate(both))
        return memory, dy.transpose(memory) * sizes.MEMORY**-0.5

    def _decode(self, encoded: tuple[Any, Any], steps: Steps, state: Any) -> tuple[Expression, Any]:
        memory, keys = encoded
        written, state = self._lstm("decoder", self._embed(steps.previous), state)
        features = dy.concatenate([dy.concatenate_cols(written), memory * _input(steps.focus)])
        attention = dy.softmax(keys * self._linear("query", features) + _input(steps.prior))
        hidden = dy.tanh(self._linear("hidden", dy.concatenate([features, memory * attention])))
        copy = dy.logistic(self._linear("gate", hidden))
        generated = dy.softmax(self._linear("generate", hidden))
        return dy.concatenate([_scale(generated, 1 - copy), _scale(attention, copy)]), state

    def update(self, batch: Batch, rate: float) -> float:
        dy.renew_cg()
        self._training = True
        choices, _ = self._decode(self._encode(batch.source), batch.steps, None)
        right = dy.cmult(choices, _input(batch.right))
        chance = dy.ones((1, batch.right.shape[2])) * right
        weighted = dy.log(chance + sizes.TINY) * _input(batch.weight)
        loss = -dy.sum_batches(weighted)
        value = float(loss.scalar_value())
        loss.backward()
        self._trainer.learning_rate = rate
        self._trainer.update()
        return value

    def start(self, source: Array) -> Callable[[Steps], Array]:
        dy.renew_cg()
        self._training = False
        encoded = self._encode(source)
        state = None

        def step(steps: Steps) -> Array:
            nonlocal state
            choices, state = self._decode(encoded, steps, state)
            return choices.npvalue().reshape(-1, len(source)).T

        return step

    def weights(self) -> dict[str, Array]:
        parameters = {"embedding": self._embedding, **self._parameters}
        return {name: value.as_array().astype("float32") for name, value in parameters.items()}

    def assign(self, weights: dict[str, Array]) -> None:
        self._embedding.init_from_array(weights["embedding"])
        for name, parameter in self._parameters.items():
            parameter.set_value(weights[name])


def _input(array: Array) -> Expression:
    return dy.inputTensor(array.T, batched=True)


def _scale(matrix: Expression, row: Expression) -> Expression:
    """Each column times its number in the row. A product is faster than DyNet's broadcasting."""
    return dy.cmult(matrix, dy.ones((matrix.dim()[0][0], 1)) * row)


def train(job: Training, runtime: Runtime, progress: Progress) -> Path:
    pools = _start(len(job.alphabet), min(job.batch_size, len(job.examples)), runtime, job.seed)
    progress.say(f"DyNet has {pools.total} MB ({pools}) for batches of {pools.batch}")
    return fit(Network(len(job.alphabet), pools.batch), job, progress, runtime.scratch)


def load(weights: Path, alphabet: Alphabet, runtime: Runtime) -> Decoder:
    pools = _start(len(alphabet), BATCH, runtime, seed=0)
    return restore(Network(len(alphabet), pools.batch), weights)
