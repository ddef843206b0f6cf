# Builds one abi3 wheel for each platform, and a source archive. It publishes nothing.
#
# This workflow has not been run yet. `.ci/wheel` builds and tests the wheel for Linux on x86-64, and no other has been built.
name: Wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - name: Keep the line endings of the models and the test files
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist
          manylinux: auto
          rust-toolchain: stable
      - name: Test the wheel
        run: |
          python -m pip install dist/*.whl "dask[distributed]" pandas pytest scipy trimesh
          if [ "${{ matrix.os }}" = macos-15-intel ]; then
            # MuJoCo has no wheel for an Intel Mac. The manual's page for Python uses it too.
            python -m pytest python/tests -k "not mujoco and not python.md"
          else
            python -m pip install mujoco
            python -m pytest python/tests
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: dist

  source:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: source
          path: dist
