name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - name: Install what Qt needs
        run: |
          sudo apt-get update
          sudo apt-get install --yes fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libxkbcommon0
      - run: bash .ci/run
