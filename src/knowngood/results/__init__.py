"""Views of the evidence, for people, for CI and for clusters."""
