name: Release

# A tag drafts a release. A run by hand only builds and tries the packages.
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
        system: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      UV_PYTHON: "3.13"
      # uv's own Python runs on older systems than the runner's does.
      UV_MANAGED_PYTHON: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
      - name: Compare the tag with the version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(uv version --short)"
      - name: Install the test tools
        run: scripts/install --test
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: |
          choco install nsis --yes --no-progress
          echo 'C:\Program Files (x86)\NSIS' >>"$GITHUB_PATH"
      - name: Build
        run: uv run --no-project packaging/build.py

      - name: Install and try the Linux package
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install --yes --no-install-recommends ./dist/*.deb
          scripts/check-installed /usr/bin/kbtray
      - name: Build and try the wheel
        if: runner.os == 'Linux'
        run: |
          scripts/check-installed wheel
          uv build --wheel
      - name: Build the extension's archives for the stores
        if: runner.os == 'Linux'
        run: uv run --frozen packaging/build_extension.py
      - name: Install and try the Windows app
        if: runner.os == 'Windows'
        run: uv run --frozen pytest packaging/trials --installer="$(cygpath --windows "$PWD"/dist/*-setup.exe)"
      - name: Install and try the macOS app
        if: runner.os == 'macOS'
        run: |
          hdiutil attach -mountpoint "$RUNNER_TEMP/image" dist/*.dmg
          app=$HOME/Applications/kbtray.app
          ditto "$RUNNER_TEMP/image/kbtray.app" "$app"
          codesign --verify --deep --strict "$app"
          test "$(plutil -extract LSUIElement raw "$app/Contents/Info.plist")" = true
          uv run --frozen pytest packaging/trials --program="$app/Contents/MacOS/kbtray"

      - uses: actions/upload-artifact@v5
        with:
          name: ${{ runner.os }}
          path: dist/kbtray*
          compression-level: 0
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum kbtray* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes kbtray* SHA256SUMS
