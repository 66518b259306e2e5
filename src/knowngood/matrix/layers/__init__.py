"""Layers are data: folders that say what to install. A recipe is the layers of one image."""

from knowngood.matrix.layers.catalog import Catalog
from knowngood.matrix.layers.recipe import Base, Needs, Recipe, Stack, Step, Unavailable

__all__ = ["Base", "Catalog", "Needs", "Recipe", "Stack", "Step", "Unavailable"]
