"""The kinds of dependency file: one class each, and what they share."""

from knowngood.images.lock.formats.kinds import Reading, find

__all__ = ["Reading", "find"]
