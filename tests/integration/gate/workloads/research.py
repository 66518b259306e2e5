"""Shaped like real research code.

It needs folders and a vocabulary made first, logs only to a file, reports one loss an epoch, saves
after reporting it, and has no flag for its 150 epochs.
"""

import json
import logging
import math
import sys
import time
from pathlib import Path

EPOCHS = 150
EPOCH_SECONDS = 4
TEXT = Path("data/text.txt").read_text()


def make_vocabulary():
    Path("out/vocabulary.json").write_text(json.dumps(sorted(set(TEXT))))


def epoch(scores):
    """Gradient descent on a model of letter frequencies."""
    end = time.time() + EPOCH_SECONDS
    while time.time() < end:
        total = sum(map(math.exp, scores.values()))
        for letter, score in scores.items():
            scores[letter] += 1e-4 * (TEXT.count(letter) / len(TEXT) - math.exp(score) / total)
    return sum(math.log(total) - scores[letter] for letter in TEXT) / len(TEXT)


def train():
    logging.basicConfig(filename="out/train.log", level=logging.INFO)
    scores = dict.fromkeys(json.loads(Path("out/vocabulary.json").read_text()), 0.0)
    for _ in range(EPOCHS):
        logging.info("Epoch loss: %.4f", epoch(scores))
        time.sleep(1.5)  # validation, which takes longer than gate.grace
        Path("out/model").write_text(json.dumps(scores))


make_vocabulary() if "--vocabulary" in sys.argv else train()
