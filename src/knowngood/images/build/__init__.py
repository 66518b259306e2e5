"""Turning build contexts into images."""

from knowngood.images.build.batch import build_all
from knowngood.images.build.comparison import compare
from knowngood.images.build.job import Build, Built
from knowngood.images.build.upkeep import Cache, caches, remove_caches

__all__ = ["Build", "Built", "Cache", "build_all", "caches", "compare", "remove_caches"]
