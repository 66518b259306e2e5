"""The copying model in PaddlePaddle 2.6 and 3, with GRUs."""

from __future__ import annotations

from pathlib import Path
from typing import Callable

import paddle
from paddle import Tensor, nn
from paddle.nn import functional

from ocrfix.alphabet import Alphabet
from ocrfix.backends import Decoder, Runtime, Training
from ocrfix.copynet import network as sizes
from ocrfix.copynet.batches import Array, Batch, Steps
from ocrfix.copynet.decoding import restore
from ocrfix.copynet.training import fit
from ocrfix.errors import HostError
from ocrfix.progress import Progress


def _use_device(gpu: bool) -> None:
    """Left to itself, Paddle's GPU build takes the CPU with only a warning."""
    if gpu and not paddle.is_compiled_with_cuda():
        raise HostError("PaddlePaddle is not compiled with CUDA. Use a CUDA image.")
    paddle.set_device("gpu:0" if gpu else "cpu")
    if gpu and not paddle.ones([1]).place.is_gpu_place():
        raise HostError("A GPU was asked for, but PaddlePaddle chose the CPU.")


class Network:
    batch_limit = 4096

    def __init__(self, characters: int, runtime: Runtime) -> None:
        _use_device(runtime.gpu)
        features = sizes.DECODER + sizes.MEMORY
        layers = {
            "embed": nn.Embedding(characters, sizes.EMBEDDING, weight_attr=nn.initializer.Normal()),
            "encoder": nn.GRU(sizes.EMBEDDING, sizes.ENCODER, direction="bidirect"),
            "decoder": nn.GRU(sizes.EMBEDDING, sizes.DECODER),
            "query": nn.Linear(features, sizes.MEMORY),
            "hidden": nn.Linear(features + sizes.MEMORY, sizes.HIDDEN),
            "generate": nn.Linear(sizes.HIDDEN, characters),
            "gate": nn.Linear(sizes.HIDDEN, 1),
            "drop": nn.Dropout(sizes.DROPOUT),
        }
        self._layers = nn.LayerDict(layers)
        self._optimizer = paddle.optimizer.Adam(
            parameters=self._layers.parameters(), grad_clip=nn.ClipGradByGlobalNorm(sizes.CLIP)
        )

    def _embed(self, characters: Array) -> Tensor:
        return self._layers.drop(self._layers.embed(paddle.to_tensor(characters)))

    def _encode(self, source: Array) -> Tensor:
        return self._layers.drop(self._layers.encoder(self._embed(source))[0])

    def _decode(self, memory: Tensor, steps: Steps, state: object) -> tuple[Tensor, object]:
        layers = self._layers
        written, state = layers.decoder(self._embed(steps.previous), state)
        features = paddle.concat([written, paddle.to_tensor(steps.focus) @ memory], -1)
        scores = paddle.matmul(layers.query(features), memory, transpose_y=True)
        attention = functional.softmax(scores * sizes.MEMORY**-0.5 + paddle.to_tensor(steps.prior))
        hidden = layers.hidden(paddle.concat([features, attention @ memory], -1)).tanh()
        copy = functional.sigmoid(layers.gate(hidden))
        generated = functional.softmax(layers.generate(hidden))
        return paddle.concat([(1 - copy) * generated, copy * attention], -1), state

    def update(self, batch: Batch, rate: float) -> float:
        self._layers.train()
        choices, _ = self._decode(self._encode(batch.source), batch.steps, None)
        chance = (choices * paddle.to_tensor(batch.right)).sum(-1)
        loss = -((chance + sizes.TINY).log() * paddle.to_tensor(batch.weight)).sum()
        loss.backward()
        self._optimizer.set_lr(rate)
        self._optimizer.step()
        self._optimizer.clear_grad()
        return float(loss)

    def start(self, source: Array) -> Callable[[Steps], Array]:
        self._layers.eval()
        with paddle.no_grad():
            memory = self._encode(source)
        state: object = None

        def step(steps: Steps) -> Array:
            nonlocal state
            with paddle.no_grad():
                choices, state = self._decode(memory, steps, state)
            return choices.numpy()[:, 0]

        return step

    def weights(self) -> dict[str, Array]:
        return {name: value.numpy() for name, value in self._layers.named_parameters()}

    def assign(self, weights: dict[str, Array]) -> None:
        for name, parameter in self._layers.named_parameters():
            parameter.set_value(weights[name])


def train(job: Training, runtime: Runtime, progress: Progress) -> Path:
    paddle.seed(job.seed)
    return fit(Network(len(job.alphabet), runtime), job, progress, runtime.scratch)


def load(weights: Path, alphabet: Alphabet, runtime: Runtime) -> Decoder:
    return restore(Network(len(alphabet), runtime), weights)
