"""From a recipe and its lock to a Dockerfile and the files beside it."""

from knowngood.images.render.context import Context
from knowngood.images.render.renderer import Renderer
from knowngood.images.render.source import Source
from knowngood.images.render.subject import Subjects
from knowngood.matrix.layers import Base

__all__ = ["Base", "Context", "Renderer", "Source", "Subjects"]
