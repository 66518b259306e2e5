version: 1
about: Records the versions really installed, and fails if they are not the labelled ones.
tool: true
