"""Starts a workload and, in the gate, judges it.

It runs on a Python of its own, with the standard library, `pynvml` and the modules that
`knowngood.resources.SHARED` lists. Runners supply it at gate time. Our images hold a copy as their
entry point.
"""
