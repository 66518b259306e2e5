"""The lock: every package as an exact file with its hash, and no mirror's name."""

from knowngood.images.lock.file import Lock, Pins
from knowngood.images.lock.update import missing, update, without_unused
from knowngood.images.lock.walk import Inputs, pins_of, steps_of

__all__ = ["Inputs", "Lock", "Pins", "missing", "pins_of", "steps_of", "update", "without_unused"]
