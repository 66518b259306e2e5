"""The project, and the stages of a run. Each does only what the evidence says is missing."""
