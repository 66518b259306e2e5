"""GitHub Actions: the workflow's text, and the decisions that it leaves to `knowngood jobs`."""

from knowngood.results.github.text import advice, workflow, workflow_path

__all__ = ["advice", "workflow", "workflow_path"]
