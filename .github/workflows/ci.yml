# Every command here is a script in ci/, so each job can be repeated on any machine. See docs/ci.md.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: true

env:
  # The container's user does not own the checkout.
  GIT_CONFIG_COUNT: 1
  GIT_CONFIG_KEY_0: safe.directory
  GIT_CONFIG_VALUE_0: "*"

# The jobs run in Debian with git, since the recorded instruction counts are those of its compilers.
# On ubuntu-24.04, which is x86-64, NEON runs under QEMU, and Ubuntu itself has no libraries for that.
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04-arm, ubuntu-24.04]
    runs-on: ${{ matrix.runner }}
    container: buildpack-deps:bookworm-scm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      # For the linters that Debian lacks.
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: ci/test
        env:
          NEONPOOL_ALL_LINTERS: 1

  debian-13:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04-arm, ubuntu-24.04]
    runs-on: ${{ matrix.runner }}
    container: buildpack-deps:trixie-scm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      # For those linters, and for a QEMU that can count instructions.
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: ci/verify --seed 1
      - run: ci/test
        env:
          NEONPOOL_ALL_LINTERS: 1
      - run: ci/bench --quick

  nightly:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    strategy:
      fail-fast: false
      matrix:
        script: [test --all, clang, ports, sanitize, coverage, faults, mutants, fuzz]
    runs-on: ubuntu-24.04
    container: buildpack-deps:bookworm-scm
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v6
      - run: ci/${{ matrix.script }}

  frameworks:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    container: buildpack-deps:bookworm-scm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: ci/frameworks

  verify:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04-arm, ubuntu-24.04]
        shard: [0, 1, 2, 3]
    runs-on: ${{ matrix.runner }}
    container: buildpack-deps:bookworm-scm
    timeout-minutes: 90
    env:
      SHARD: ${{ matrix.shard }}/4
      JUNIT: reports/verify-${{ matrix.runner }}-${{ matrix.shard }}.xml
      NIGHTLY: ${{ github.event_name == 'schedule' || github.event_name == 'workflow_dispatch' }}
    steps:
      - uses: actions/checkout@v6
      - name: Verify with a fixed seed, so that only a change can fail
        if: env.NIGHTLY == 'false'
        run: ci/verify --seed 1 --shard "$SHARD" --junit "$JUNIT" --out failures
      - name: Verify for an hour with a fresh seed
        if: env.NIGHTLY == 'true'
        run: ci/verify --seed "$GITHUB_RUN_ID" --seconds 3600 --shard "$SHARD" --junit "$JUNIT" --out failures
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: junit-${{ matrix.runner }}-${{ matrix.shard }}
          path: ${{ env.JUNIT }}
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: counterexamples-${{ matrix.runner }}-${{ matrix.shard }}
          path: failures
          if-no-files-found: ignore

  bench:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04-arm, ubuntu-24.04]
    runs-on: ${{ matrix.runner }}
    container: buildpack-deps:bookworm-scm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - name: Measure beside the peers
        run: ci/bench --quick
      - name: Compare instruction counts with the baseline
        if: ${{ !cancelled() }}
        run: ci/bench --check-baseline
      - if: ${{ !cancelled() }}
        run: ci/job-summary reports/baseline.md reports/report.md
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: benchmarks-${{ matrix.runner }}
          path: reports
