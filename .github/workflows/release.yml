name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  build:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Install the tools
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends default-jdk-headless maven python3-pip \
            gcc-mingw-w64-i686-win32 gcc-mingw-w64-x86-64-win32 qemu-user-static wine wine64
      - name: Make the release and run it under every JVM
        run: cargo xtask platforms
      - name: Check that the tag names this version
        run: test -f "dist/ferrule-${GITHUB_REF_NAME#v}.jar"
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  publish:
    needs: [ci, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
