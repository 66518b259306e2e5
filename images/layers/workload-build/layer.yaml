version: 1
about: The workload's own `build` commands, with the cell's compilers and no network.
uses: [installer, compiler]
