"""The five commands. Each returns the document that --json prints."""

from __future__ import annotations

import io
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any, Dict, cast

from ocrfix import backends, corpus, store
from ocrfix.alphabet import Alphabet
from ocrfix.backends import Framework, Runtime, Training
from ocrfix.corrector import Corrector
from ocrfix.edits import error_rate
from ocrfix.errors import InputError, OcrfixError
from ocrfix.progress import Progress
from ocrfix.reading import Pair, read_blocks, read_pairs

Result = Dict[str, Any]


def demo(options: Namespace, runtime: Runtime, progress: Progress) -> Result:
    framework = backends.find(options.framework)
    lines = None if runtime.gpu else framework.demo_lines
    pairs = read_pairs(*corpus.sample_files("train"))[:lines]
    examples = corpus.prepare(pairs, framework.chunk, validate=False).examples
    job = Training(
        examples, Alphabet.of(examples), 1, framework.batch_size, options.seed, runtime.gpu
    )
    return _train(framework, job, options.model, runtime, progress)


def train(options: Namespace, runtime: Runtime, progress: Progress) -> Result:
    framework = backends.find(options.framework)
    data = corpus.prepare(_pairs(options, "train", progress), framework.chunk, validate=True)
    if data.skipped:
        progress.say(
            f"skipping {len(data.skipped)} line(s) where the two files have little in common: "
            + corpus.list_some(data.skipped)
        )
    epochs = options.epochs or corpus.default_epochs(data.examples)
    batch_size = options.batch_size or framework.batch_size
    job = Training(data.examples, Alphabet.of(data.examples), epochs, batch_size, options.seed)
    result = _train(framework, job, options.model, runtime, progress)
    validation = None
    if data.validation:
        validation = _score(_open(options.model, runtime), data.validation, progress)
        if validation["after"] and validation["after"] >= validation["before"]:
            progress.say("warning: this model does not help yet. Give it more lines or --epochs.")
    return {**result, "skipped_lines": data.skipped, "validation": validation}


def correct(options: Namespace, runtime: Runtime, progress: Progress) -> Result:
    corrector = _open(options.model, runtime)
    collected = []
    stdin = cast(io.BufferedIOBase, sys.stdin.buffer)
    for block in read_blocks(stdin, "standard input", options.encoding):
        fixed = corrector.correct([line.text for line in block])
        if options.json:
            collected += fixed
        else:
            text = "".join(text + line.end for text, line in zip(fixed, block))
            options.output.buffer.write(text.encode("utf-8", "surrogateescape"))
            options.output.buffer.flush()
    return {"lines": collected}


def verify(options: Namespace, runtime: Runtime, progress: Progress) -> Result:
    """Decode the model's own characters, bypassing the guard that would hide an empty output."""
    corrector = _open(options.model, runtime)
    characters = corrector.alphabet.characters
    sample = [pair.ocr[: corrector.chunk] for pair in read_pairs(*corpus.sample_files("heldout"))]
    chunks = [*sample[:8], *(characters[start : start + 4] for start in range(0, 32, 4))]
    outputs = corrector.decoder([corrector.alphabet.encode(chunk) for chunk in chunks if chunk])
    decoded = sum(map(bool, outputs))
    if not decoded:
        raise OcrfixError(f"The model in {options.model} loads, but it decodes nothing.")
    progress.say(f"the model in {options.model} loads, and decoded {decoded} chunks")
    return {"model": str(options.model), "decoded": decoded}


def evaluate(options: Namespace, runtime: Runtime, progress: Progress) -> Result:
    pairs = _pairs(options, "heldout", progress)
    return _score(_open(options.model, runtime), pairs, progress)


def _pairs(options: Namespace, part: str, progress: Progress) -> list[Pair]:
    if options.ocr and options.corrected:
        return read_pairs(options.ocr, options.corrected, options.encoding)
    if options.ocr or options.corrected:
        raise InputError("Give both --ocr and --corrected, or neither to use the bundled sample.")
    progress.say(f"no --ocr and --corrected: using the bundled sample ({part})")
    return read_pairs(*corpus.sample_files(part))


def _train(
    framework: Framework, job: Training, folder: Path, runtime: Runtime, progress: Progress
) -> Result:
    store.check_writable(folder)
    device = "gpu" if runtime.gpu else "cpu"
    progress.say(
        f"training with {framework.name} on the {device.upper()}: {len(job.examples)} chunks, "
        f"{len(job.alphabet.characters)} different characters, {job.epochs} epoch(s)"
    )
    if job.sustain:
        progress.say("the epoch repeats the sample, to keep the GPU busy for several seconds")
    weights = framework.backend().train(job, runtime, progress)
    characters = job.alphabet.characters
    store.save(
        folder, weights, framework=framework.name, chunk=framework.chunk, alphabet=characters
    )
    progress.say(f"saved the model in {folder.resolve()}")
    return {
        "model": str(folder),
        "framework": framework.name,
        "device": device,
        "chunks": len(job.examples),
        "epochs": progress.epochs,
        "losses": progress.losses,
    }


def _open(folder: Path, runtime: Runtime) -> Corrector:
    model = store.load(folder)
    framework = backends.find(model.framework)
    if not framework.is_installed():
        name = framework.name
        raise InputError(f"The model in {folder} was trained with {name}. Use a {name} image.")
    alphabet = Alphabet(model.alphabet)
    decoder = framework.backend().load((folder / model.weights).resolve(), alphabet, runtime)
    return Corrector(decoder, alphabet, min(model.chunk, framework.chunk))


def _score(corrector: Corrector, pairs: list[Pair], progress: Progress) -> Result:
    fixed = corrector.correct([pair.ocr for pair in pairs])
    before = error_rate(pairs)
    after = error_rate(Pair(text, pair.corrected) for text, pair in zip(fixed, pairs))
    progress.say(
        f"character error rate on {len(pairs)} lines: {before:.2%} before, {after:.2%} after"
    )
    return {"lines": len(pairs), "before": before, "after": after}
