name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Lint, types and tests
        # The tests start engines of their own, which takes root.
        run: |
          sudo git config --system --add safe.directory '*'
          sudo --set-home --preserve-env=CI ./dev test

  lowest:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Unit tests on the oldest Python and dependencies that we allow
        run: |
          sudo git config --system --add safe.directory '*'
          sudo --set-home --preserve-env=CI env LOWEST_PYTHON=3.10 ./dev lowest
