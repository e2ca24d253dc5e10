name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95.0"

defaults:
  run:
    shell: bash

jobs:
  # The README's two commands, with software rendering.
  everything:
    runs-on: ubuntu-latest
    container: debian:bookworm
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install --yes build-essential ca-certificates curl git
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@master
        with:
          toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          components: clippy, rustfmt
      - run: .ci/run
      - run: cargo xtask island
      - run: cargo install --locked --git "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" strewn-cli && strewn list
        if: github.event_name == 'push' && !github.event.repository.private

  system:
    strategy:
      fail-fast: false
      matrix:
        include:
          # It has glibc 2.28, so the library loads wherever that or a later one is.
          - {name: linux, runner: ubuntu-latest, container: "almalinux:8"}
          - {name: windows, runner: windows-latest}
          - {name: macos, runner: macos-latest, targets: "aarch64-apple-darwin,x86_64-apple-darwin"}
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 120
    env:
      TARGETS: ${{ matrix.targets }}
    steps:
      - if: matrix.container
        run: dnf install --assumeyes binutils fontconfig gcc git
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@master
        with:
          toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          targets: ${{ matrix.targets }}
      - name: Test, with every pinned digest
        run: |
          for checks in rust/ engine/headless engine/physics; do
            cargo xtask test "$checks"
          done
      - name: Write pieces and ruins, to compare with the other systems'
        run: |
          cargo install --locked --path rust/cli --root installed
          for recipe in tests/released/0.1/recipes/*.json; do
            installed/bin/strewn build "$recipe" --out written
          done
          installed/bin/strewn ruins --config tests/released/0.1/ruins.yaml --out written
          git hash-object written/* > digests.txt
      - name: Build the libraries
        run: |
          options=()
          for target in ${TARGETS//,/ }; do options+=(--target "$target"); done
          cargo xtask package "${options[@]}"
      - if: matrix.container
        name: Check the glibc that they need
        run: |
          newest=$(objdump -T dist/bin/*.so | grep -o 'GLIBC_2\.[0-9]*' | cut -d. -f2 | sort -n | tail -1)
          test "$newest" -le 28
      - uses: actions/upload-artifact@v4
        with:
          name: built-${{ matrix.name }}
          path: |
            dist/bin
            digests.txt

  zip:
    needs: [everything, system]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@master
        with:
          toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
      - uses: actions/download-artifact@v4
        with:
          pattern: built-*
          path: built
      - name: Compare the digests
        run: diff --from-file=built/built-linux/digests.txt built/built-{windows,macos}/digests.txt
      - run: cargo xtask package --libraries built
      - uses: actions/upload-artifact@v4
        with:
          name: strewn
          path: dist/strewn-*.zip

  # Unzips that into an empty project, plays there, and runs an export.
  play:
    needs: zip
    strategy:
      fail-fast: false
      matrix:
        include:
          # Debian has a release template, so there the library for games is run too.
          - {runner: ubuntu-latest, container: "debian:bookworm"}
          - {runner: windows-latest}
          - {runner: macos-latest}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    steps:
      - if: matrix.container
        run: apt-get update && apt-get install --yes build-essential ca-certificates curl git
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@master
        with:
          toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
      - uses: actions/download-artifact@v4
        with:
          name: strewn
      - run: STREWN_ZIP=$(echo strewn-*.zip) cargo xtask test package
