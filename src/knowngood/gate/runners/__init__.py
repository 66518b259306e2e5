"""Runners: each runs one image digest on one matching machine, under a hard deadline."""
