name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  python:
    name: Without the application
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      SLICER_CATALOG_SCHEMA: /tmp/catalog-schema.json
    steps:
      - uses: actions/checkout@v7.0.1
      - uses: actions/setup-python@v7.0.0
        with:
          python-version: |
            3.12
            3.15
      - uses: actions/setup-python@v7.0.0
        with:
          python-version-file: .python-version
      - name: Download the schema that the catalog entry names
        run: curl -fsSL --retry 3 -o "$SLICER_CATALOG_SCHEMA" "$(jq -r '.["$schema"]' Resources/LesionSelfTrain.json)"
      - run: .ci/run

  application:
    name: In Slicer, ${{ matrix.system }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: linux, runner: ubuntu-24.04, installer: slicer.tar.gz }
          - { system: win, runner: windows-latest, installer: slicer.exe }
          - { system: macosx, runner: macos-15-intel, installer: slicer.dmg } # Slicer's Mac build is x86_64
    env:
      INSTALLER: ${{ matrix.installer }}
      DOWNLOAD: https://download.slicer.org/download?os=${{ matrix.system }}&stability=release
    steps:
      - uses: actions/checkout@v7.0.1
      - uses: actions/setup-python@v7.0.0
        with:
          python-version-file: .python-version
      - run: python -m pip install . hypothesis pytest

      - name: Download Slicer's stable release
        run: curl -fsSL --retry 3 -o "$RUNNER_TEMP/$INSTALLER" "$DOWNLOAD"

      - name: Install it on Linux
        if: runner.os == 'Linux'
        working-directory: ${{ runner.temp }}
        run: |
          sudo apt-get update
          sudo apt-get install -y libasound2t64 libglu1-mesa libnss3 libpulse-mainloop-glib0 qt5dxcb-plugin xvfb
          mkdir Slicer
          tar -xzf "$INSTALLER" -C Slicer --strip-components=1
          echo "SLICER_EXECUTABLE=$PWD/Slicer/Slicer" >> "$GITHUB_ENV"

      - name: Install it on Windows
        if: runner.os == 'Windows'
        working-directory: ${{ runner.temp }}
        shell: pwsh
        run: |
          Start-Process -Wait -FilePath ".\$env:INSTALLER" -ArgumentList '/S', "/D=$PWD\Slicer"
          "SLICER_EXECUTABLE=$PWD\Slicer\Slicer.exe" >> $env:GITHUB_ENV
          "GALLIUM_DRIVER=llvmpipe" >> $env:GITHUB_ENV
      - name: Give Windows a software OpenGL
        if: runner.os == 'Windows'
        uses: ssciwr/setup-mesa-dist-win@v3

      - name: Install it on macOS
        if: runner.os == 'macOS'
        working-directory: ${{ runner.temp }}
        run: |
          hdiutil attach -nobrowse -mountpoint image "$INSTALLER" <<< Y  # the answer to the licence
          cp -R image/Slicer.app .
          hdiutil detach image
          echo "SLICER_EXECUTABLE=$PWD/Slicer.app/Contents/MacOS/Slicer" >> "$GITHUB_ENV"

      - name: Run the application tests
        run: |
          test -f "$SLICER_EXECUTABLE"  # without it the tests would be skipped
          python -m pytest Testing/application Testing/shipping/test_packages.py Testing/cli/test_writing.py
