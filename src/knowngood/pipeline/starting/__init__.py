"""`init`: from a project's files and this machine's GPUs to a first matrix. No code of it runs."""

from knowngood.pipeline.starting.blocks import Machine, blocks_for
from knowngood.pipeline.starting.survey import Survey, survey
from knowngood.pipeline.starting.text import matrix_text

__all__ = ["Machine", "Survey", "blocks_for", "matrix_text", "survey"]
