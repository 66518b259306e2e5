"""The copying model in PyTorch, from 1.9 on."""

from __future__ import annotations

from pathlib import Path
from typing import Callable

import torch
from torch import Tensor, nn

from ocrfix.alphabet import Alphabet
from ocrfix.backends import Decoder, Runtime, Training
from ocrfix.copynet import network as sizes
from ocrfix.copynet.batches import Array, Batch, Steps
from ocrfix.copynet.decoding import restore
from ocrfix.copynet.training import fit
from ocrfix.errors import HostError
from ocrfix.progress import Progress


class Network:
    batch_limit = 4096

    def __init__(self, characters: int, runtime: Runtime) -> None:
        if runtime.gpu and torch.version.cuda is None:
            raise HostError("Torch not compiled with CUDA enabled. Use a CUDA image.")
        torch.set_num_threads(runtime.threads)
        self._device = torch.device("cuda" if runtime.gpu else "cpu")
        features = sizes.DECODER + sizes.MEMORY
        layers = {
            "embed": nn.Embedding(characters, sizes.EMBEDDING),
            "encoder": nn.LSTM(
                sizes.EMBEDDING, sizes.ENCODER, batch_first=True, bidirectional=True
            ),
            "decoder": nn.LSTM(sizes.EMBEDDING, sizes.DECODER, batch_first=True),
            "query": nn.Linear(features, sizes.MEMORY),
            "hidden": nn.Linear(features + sizes.MEMORY, sizes.HIDDEN),
            "generate": nn.Linear(sizes.HIDDEN, characters),
            "gate": nn.Linear(sizes.HIDDEN, 1),
            "drop": nn.Dropout(sizes.DROPOUT),
        }
        self._layers = nn.ModuleDict(layers).to(self._device)
        self._optimizer = None

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self._device)

    def _embed(self, characters: Array) -> Tensor:
        return self._layers.drop(self._layers.embed(self._tensor(characters)))

    def _encode(self, source: Array) -> Tensor:
        return self._layers.drop(self._layers.encoder(self._embed(source))[0])

    def _decode(self, memory: Tensor, steps: Steps, state: object) -> tuple[Tensor, object]:
        layers = self._layers
        written, state = layers.decoder(self._embed(steps.previous), state)
        features = torch.cat([written, self._tensor(steps.focus) @ memory], -1)
        scores = layers.query(features) @ memory.transpose(1, 2) * sizes.MEMORY**-0.5
        attention = (scores + self._tensor(steps.prior)).softmax(-1)
        hidden = layers.hidden(torch.cat([features, attention @ memory], -1)).tanh()
        copy = layers.gate(hidden).sigmoid()
        generated = layers.generate(hidden).softmax(-1)
        return torch.cat([(1 - copy) * generated, copy * attention], -1), state

    def update(self, batch: Batch, rate: float) -> float:
        # Made here, because creating it takes seconds in newer versions and decoding needs none.
        optimizer = self._optimizer = self._optimizer or torch.optim.Adam(self._layers.parameters())
        optimizer.param_groups[0]["lr"] = rate
        self._layers.train()
        choices, _ = self._decode(self._encode(batch.source), batch.steps, None)
        chance = (choices * self._tensor(batch.right)).sum(-1)
        loss = -((chance + sizes.TINY).log() * self._tensor(batch.weight)).sum()
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self._layers.parameters(), sizes.CLIP)
        optimizer.step()
        return float(loss.item())

    def start(self, source: Array) -> Callable[[Steps], Array]:
        self._layers.eval()
        with torch.no_grad():
            memory = self._encode(source)
        state: object = None

        def step(steps: Steps) -> Array:
            nonlocal state
            with torch.no_grad():
                choices, state = self._decode(memory, steps, state)
            return choices[:, 0].cpu().numpy()

        return step

    def weights(self) -> dict[str, Array]:
        return {name: value.cpu().numpy() for name, value in self._layers.state_dict().items()}

    def assign(self, weights: dict[str, Array]) -> None:
        self._layers.load_state_dict({name: self._tensor(array) for name, array in weights.items()})


def train(job: Training, runtime: Runtime, progress: Progress) -> Path:
    torch.manual_seed(job.seed)
    return fit(Network(len(job.alphabet), runtime), job, progress, runtime.scratch)


def load(weights: Path, alphabet: Alphabet, runtime: Runtime) -> Decoder:
    return restore(Network(len(alphabet), runtime), weights)
