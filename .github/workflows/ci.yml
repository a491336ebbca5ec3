name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # The 32-bit JVM comes from Debian's packages.
    container: rust:1.95-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          # The API check compiles the released commits.
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Let git clone a checkout that another user owns
        run: git config --global --add safe.directory '*'
      - run: bash .ci/run

  windows:
    runs-on: windows-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "21"
          cache: maven
      - run: cargo xtask test
      - run: cargo xtask demo
