# Written by `knowngood init --github`. Cells, runners and the registry are set in the matrix file.
name: knowngood

on:
  pull_request:
  push:
    branches: [main, master]
  schedule:
    - cron: "17 3 * * 1" # trains everything again, since drivers change under the images
  workflow_dispatch:

permissions: {}

concurrency:
  group: knowngood-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  MATRIX: "matrix.yaml"
  KNOWNGOOD_SOURCE: "${{ vars.KNOWNGOOD_SOURCE || '.' }}"

jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
      packages: read
    outputs:
      builds: ${{ steps.jobs.outputs.builds }}
      tests: ${{ steps.jobs.outputs.tests }}
      registry: ${{ steps.jobs.outputs.registry }}
      publish: ${{ steps.jobs.outputs.publish }}
      sign: ${{ steps.jobs.outputs.sign }}
      lock: ${{ steps.jobs.outputs.lock }}
      evidence: ${{ steps.jobs.outputs.evidence }}
    steps:
      - uses: actions/checkout@v4
        with:
          clean: true # or a self-hosted runner would keep another branch's evidence
          persist-credentials: false
      - uses: astral-sh/setup-uv@v6
        with:
          enable-cache: false
      - name: Install knowngood
        run: |
          : "${KNOWNGOOD_SOURCE:?Set this repository variable to the git or wheel URL of knowngood.}"
          export UV_TOOL_DIR="$RUNNER_TEMP/tools" UV_TOOL_BIN_DIR="$RUNNER_TEMP/bin"
          uv tool install --python 3.12 "knowngood @ $KNOWNGOOD_SOURCE"
          echo "$UV_TOOL_BIN_DIR" >> "$GITHUB_PATH"
      - name: Sign in to the registry
        run: knowngood jobs -f "$MATRIX" --sign-in
        env:
          GITHUB_TOKEN: ${{ github.token }}
          REGISTRY_USERNAME: ${{ vars.REGISTRY_USERNAME }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
      - name: Lock once, for every job
        run: knowngood lock -f "$MATRIX"
        continue-on-error: true # a cell that cannot be locked fails its own build
      - name: Decide what to run
        id: jobs
        run: knowngood jobs -f "$MATRIX" -o "$RUNNER_TEMP/plan"
        env:
          KNOWNGOOD_TRIAL_REGISTRY: ${{ vars.KNOWNGOOD_TRIAL_REGISTRY }}
      - uses: actions/upload-artifact@v4
        with:
          name: plan
          path: ${{ runner.temp }}/plan
          overwrite: true

  build:
    name: build ${{ matrix.name }}
    needs: plan
    if: needs.plan.outputs.builds != '[]'
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.builds) }}
    runs-on: ${{ matrix.labels }}
    timeout-minutes: ${{ matrix.minutes }}
    permissions:
      contents: read
      packages: write
    env:
      KNOWNGOOD_REGISTRY: ${{ needs.plan.outputs.registry || 'none' }}
    steps:
      - uses: actions/checkout@v4
        with:
          clean: true # or a self-hosted runner would keep another branch's evidence
          persist-credentials: false
      - uses: astral-sh/setup-uv@v6
        with:
          enable-cache: false
      - name: Install knowngood
        run: |
          : "${KNOWNGOOD_SOURCE:?Set this repository variable to the git or wheel URL of knowngood.}"
          export UV_TOOL_DIR="$RUNNER_TEMP/tools" UV_TOOL_BIN_DIR="$RUNNER_TEMP/bin"
          uv tool install --python 3.12 "knowngood @ $KNOWNGOOD_SOURCE"
          echo "$UV_TOOL_BIN_DIR" >> "$GITHUB_PATH"
      - name: Sign in to the registry
        run: knowngood jobs -f "$MATRIX" --sign-in
        env:
          GITHUB_TOKEN: ${{ github.token }}
          REGISTRY_USERNAME: ${{ vars.REGISTRY_USERNAME }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
      - uses: actions/download-artifact@v4
        with:
          name: plan
          path: ${{ runner.temp }}/plan
      - name: Use the plan's lock
        id: ready
        run: cp "$RUNNER_TEMP/plan/lock" "./$LOCK"
        env:
          LOCK: ${{ needs.plan.outputs.lock }}
      - name: Make room
        if: runner.environment == 'github-hosted'
        run: sudo rm -rf /opt/ghc /usr/local/.ghcup /usr/local/lib/android /usr/share/dotnet
      - name: Build
        run: xargs --arg-file "$RUNNER_TEMP/plan/$JOB.build" knowngood build -f "$MATRIX" --locked
        env:
          JOB: ${{ matrix.id }}
      - name: Train
        if: ${{ !cancelled() && steps.ready.outcome == 'success' }}
        run: xargs --no-run-if-empty --arg-file "$RUNNER_TEMP/plan/$JOB.test" knowngood test -f "$MATRIX"
        env:
          JOB: ${{ matrix.id }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: evidence-${{ matrix.id }}-${{ github.run_attempt }}
          path: ${{ needs.plan.outputs.evidence }}
          include-hidden-files: true
          if-no-files-found: ignore
          retention-days: 7

  test:
    name: test ${{ matrix.name }}
    needs: [plan, build]
    if: >-
      !cancelled() && needs.plan.result == 'success' && needs.plan.outputs.tests != '[]' &&
      (github.event_name != 'pull_request' ||
      github.event.pull_request.head.repo.full_name == github.repository)
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.tests) }}
    runs-on: ${{ matrix.labels }}
    timeout-minutes: ${{ matrix.minutes }}
    permissions:
      contents: read
      packages: write
    env:
      KNOWNGOOD_REGISTRY: ${{ needs.plan.outputs.registry || 'none' }}
    steps:
      - uses: actions/checkout@v4
        with:
          clean: true # or a self-hosted runner would keep another branch's evidence
          persist-credentials: false
      - uses: astral-sh/setup-uv@v6
        with:
          enable-cache: false
      - name: Install knowngood
        run: |
          : "${KNOWNGOOD_SOURCE:?Set this repository variable to the git or wheel URL of knowngood.}"
          export UV_TOOL_DIR="$RUNNER_TEMP/tools" UV_TOOL_BIN_DIR="$RUNNER_TEMP/bin"
          uv tool install --python 3.12 "knowngood @ $KNOWNGOOD_SOURCE"
          echo "$UV_TOOL_BIN_DIR" >> "$GITHUB_PATH"
      - name: Sign in to the registry
        run: knowngood jobs -f "$MATRIX" --sign-in
        env:
          GITHUB_TOKEN: ${{ github.token }}
          REGISTRY_USERNAME: ${{ vars.REGISTRY_USERNAME }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
      - uses: actions/download-artifact@v4
        with:
          name: plan
          path: ${{ runner.temp }}/plan
      - name: Use the plan's lock
        id: ready
        run: cp "$RUNNER_TEMP/plan/lock" "./$LOCK"
        env:
          LOCK: ${{ needs.plan.outputs.lock }}
      - name: Train
        if: ${{ !cancelled() && steps.ready.outcome == 'success' }}
        run: xargs --no-run-if-empty --arg-file "$RUNNER_TEMP/plan/$JOB.test" knowngood test -f "$MATRIX"
        env:
          JOB: ${{ matrix.id }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: evidence-${{ matrix.id }}-${{ github.run_attempt }}
          path: ${{ needs.plan.outputs.evidence }}
          include-hidden-files: true
          if-no-files-found: ignore
          retention-days: 7

  results:
    needs: [plan, build, test]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    outputs:
      dashboard: ${{ steps.pages.outcome }}
      pages: pages-${{ github.run_attempt }}
    permissions:
      contents: read
      packages: write
    env:
      KNOWNGOOD_REGISTRY: ${{ needs.plan.outputs.registry || 'none' }}
    steps:
      - uses: actions/checkout@v4
        with:
          clean: true # or a self-hosted runner would keep another branch's evidence
          persist-credentials: false
      - uses: astral-sh/setup-uv@v6
        with:
          enable-cache: false
      - name: Install knowngood
        run: |
          : "${KNOWNGOOD_SOURCE:?Set this repository variable to the git or wheel URL of knowngood.}"
          export UV_TOOL_DIR="$RUNNER_TEMP/tools" UV_TOOL_BIN_DIR="$RUNNER_TEMP/bin"
          uv tool install --python 3.12 "knowngood @ $KNOWNGOOD_SOURCE"
          echo "$UV_TOOL_BIN_DIR" >> "$GITHUB_PATH"
      - name: Sign in to the registry
        run: knowngood jobs -f "$MATRIX" --sign-in
        env:
          GITHUB_TOKEN: ${{ github.token }}
          REGISTRY_USERNAME: ${{ vars.REGISTRY_USERNAME }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
      - uses: actions/download-artifact@v4
        with:
          name: plan
          path: ${{ runner.temp }}/plan
      - name: Use the plan's lock
        id: ready
        run: cp "$RUNNER_TEMP/plan/lock" "./$LOCK"
        env:
          LOCK: ${{ needs.plan.outputs.lock }}
      - uses: actions/download-artifact@v4
        with:
          pattern: evidence-*
          path: ${{ runner.temp }}/evidence
      - name: Merge the evidence
        id: merge
        run: |
          mkdir -p "$RUNNER_TEMP/evidence"
          knowngood merge -f "$MATRIX" "$RUNNER_TEMP/evidence"
      - uses: sigstore/cosign-installer@v4.0.0
        if: needs.plan.outputs.sign == 'true'
        with:
          cosign-release: v3.0.4
      - uses: anchore/sbom-action/download-syft@v0
        if: needs.plan.outputs.sign == 'true'
      - name: Publish what passed
        if: needs.plan.outputs.publish == 'true' && github.event_name != 'pull_request'
        run: knowngood publish -f "$MATRIX"
        env:
          COSIGN_KEY: ${{ secrets.COSIGN_KEY }}
          COSIGN_PASSWORD: ${{ secrets.COSIGN_PASSWORD }}
      - name: Check the cells
        if: needs.plan.outputs.publish != 'true'
        run: knowngood status -f "$MATRIX"
      - name: Report
        id: report
        if: ${{ !cancelled() && steps.merge.outcome == 'success' }}
        run: |
          knowngood report -f "$MATRIX" -o "$RUNNER_TEMP/report"
          cat "$RUNNER_TEMP/report/summary.md" >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.report.outcome == 'success' }}
        with:
          name: report
          path: ${{ runner.temp }}/report
          overwrite: true
      - uses: actions/upload-pages-artifact@v3
        id: pages
        if: ${{ !cancelled() && steps.report.outcome == 'success' && needs.plan.outputs.publish == 'true' }}
        with:
          name: pages-${{ github.run_attempt }}
          path: ${{ runner.temp }}/report

  deploy:
    needs: results
    if: ${{ !cancelled() && needs.results.outputs.dashboard == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/deploy-pages@v4
        id: deploy
        with:
          artifact_name: ${{ needs.results.outputs.pages }}
