"""Layers are data: folders that say what to install. A recipe is the layers of one image."""

from knowngood.matrix.layers.library import LayerLibrary
from knowngood.matrix.layers.recipe import Base, Needs, Recipe, Stack, Step, Unavailable

__all__ = ["Base", "LayerLibrary", "Needs", "Recipe", "Stack", "Step", "Unavailable"]
