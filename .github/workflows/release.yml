# Builds the downloads for a tag such as v1.0.0, and puts them in a draft release.
# It has never been run: see docs/install.md.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A bundle needs its builder's glibc: 2.36 in Debian 12, and 2.39 on the runner itself.
          - system: ubuntu-24.04
            container: python:3.14-bookworm
            program: build/bundle/signseek/signseek
          - { system: windows-latest, program: build/bundle/signseek/signseek.exe }
          # The oldest supported macOS, so that pip selects no wheel that needs a newer one.
          - { system: macos-15, program: build/bundle/SignSeek.app/Contents/MacOS/signseek }
    runs-on: ${{ matrix.system }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v4
      - if: ${{ !matrix.container }}
        uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - if: runner.os == 'Windows'
        run: choco upgrade innosetup --yes --no-progress
      - run: python packaging/build.py
      - name: Start what was built
        shell: bash
        run: |
          "${{ matrix.program }}" check
          "${{ matrix.program }}" lookup --sample --top 1 | grep book
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist/*

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
