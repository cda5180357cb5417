name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    # Debian has Chromium and nats-server. The agent CLIs are tested in a network namespace, which needs the capabilities.
    container:
      image: node:${{ matrix.node }}-bookworm
      options: --init --cap-add=SYS_ADMIN --cap-add=NET_ADMIN
    steps:
      - uses: actions/checkout@v4
      # test:git takes its versions of git from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: git config --global --add safe.directory "$PWD" && .ci/run

  coverage:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm run coverage
      - uses: actions/upload-artifact@v4
        with:
          name: coverage
          path: |
            coverage
            !coverage/tmp
