name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: ./.github/toolchain
      - if: runner.os == 'Linux'
        run: .ci/run
      - if: runner.os == 'macOS'
        run: make test-go
      - if: runner.os == 'Windows'
        run: go test -timeout 30m ./...

  package:
    runs-on: ubuntu-24.04
    container: ubuntu:22.04 # the oldest system that the .deb should install on; Windows is cross-built here too
    timeout-minutes: 60
    env:
      GOFLAGS: -trimpath
      SIGN: ${{ github.event_name == 'push' && secrets.WINDOWS_CERTIFICATE != '' }}
    steps:
      - run: |
          apt-get update && apt-get install -y git make ca-certificates
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the version comes from the tags
      - uses: ./.github/toolchain
      - name: Build the page, before any secret is at hand
        run: make page
      - name: Unpack the Windows certificate
        if: env.SIGN == 'true'
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
        run: |
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/windows.pfx"
          echo "WINDOWS_CERTIFICATE=$RUNNER_TEMP/windows.pfx" >>"$GITHUB_ENV"
      - run: make dist
        env:
          WINDOWS_CERTIFICATE_PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
          WINDOWS_TIMESTAMP_URL: ${{ vars.WINDOWS_TIMESTAMP_URL }}
      - uses: actions/upload-artifact@v4
        with:
          name: packages-linux-and-windows
          path: dist/berth*
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        with:
          name: static
          path: build/bin/static
          if-no-files-found: error

  package-macos:
    needs: package
    runs-on: macos-15
    timeout-minutes: 60
    env:
      GOFLAGS: -trimpath
      SIGN: ${{ github.event_name == 'push' && secrets.MACOS_CERTIFICATE != '' }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: ./.github/toolchain
      - name: Take the builds for other machines, which a Mac cannot make
        uses: actions/download-artifact@v5
        with:
          name: static
          path: build/bin/static
      - name: Build the page, before any secret is at hand
        run: make page
      - name: Unpack the certificate
        if: env.SIGN == 'true'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
        run: |
          keychain=$RUNNER_TEMP/signing.keychain-db key=$(uuidgen)
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/macos.p12"
          security create-keychain -p "$key" "$keychain"
          security set-keychain-settings -t 7200 "$keychain"
          security unlock-keychain -p "$key" "$keychain"
          security import "$RUNNER_TEMP/macos.p12" -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$key" "$keychain" >/dev/null
          security list-keychains -d user -s "$keychain"
          echo "MACOS_IDENTITY=Developer ID Application" >>"$GITHUB_ENV"
      - run: make dist
        env:
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          APPLE_APP_PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
      - uses: actions/upload-artifact@v4
        with:
          name: packages-macos
          path: dist/berth*
          if-no-files-found: error

  install:
    needs: [package, package-macos]
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: packages-*
          merge-multiple: true
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y ./berth_*.deb
      - if: runner.os == 'macOS'
        run: |
          hdiutil attach berth-*.dmg
          cp -R /Volumes/Berth/Berth.app /Applications
          echo /Applications/Berth.app/Contents/MacOS >>"$GITHUB_PATH"
      - if: runner.os == 'Windows'
        shell: pwsh
        run: |
          Start-Process -Wait (Get-Item berth-*-setup.exe) /S
          Add-Content $env:GITHUB_PATH "$env:LOCALAPPDATA\Programs\Berth"
      - name: Run a command in the default shell, across a host restart
        run: |
          berth new --name trial
          berth host restart
          berth send trial --enter 'git --version'
          berth wait trial --text 'git version' --timeout 60s
          berth doctor
      - name: Open the window, and type a command into that shell
        if: runner.os == 'macOS'
        run: |
          open /Applications/Berth.app
          for _ in 1 2 3 4 5 6; do
            sleep 10
            osascript -e 'tell application "Berth" to activate' \
              -e 'tell application "System Events" to keystroke "git typed-in-berth" & return' || true
            berth wait trial --text typed-in-berth --timeout 5s && break
          done
          screencapture -x window.png
      - name: Open the window, and type a command into that shell
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          Add-Type -AssemblyName System.Windows.Forms, System.Drawing
          $window = Start-Process -PassThru berth-desktop
          foreach ($try in 1..6) {
            Start-Sleep 10
            if ((New-Object -ComObject WScript.Shell).AppActivate($window.Id)) {
              [Windows.Forms.SendKeys]::SendWait('git typed-in-berth{ENTER}')
            }
            berth wait trial --text typed-in-berth --timeout 5s
            if ($LASTEXITCODE -eq 0) { break }
          }
          $screen = [Windows.Forms.SystemInformation]::VirtualScreen
          $picture = New-Object Drawing.Bitmap $screen.Width, $screen.Height
          [Drawing.Graphics]::FromImage($picture).CopyFromScreen($screen.Location, [Drawing.Point]::Empty, $screen.Size)
          $picture.Save("$PWD/window.png")
          exit 0
      - if: runner.os != 'Linux'
        uses: actions/upload-artifact@v4
        with:
          name: window-${{ runner.os }}
          path: window.png
      - name: The shell has run what was typed
        if: runner.os != 'Linux'
        run: berth wait trial --text "'typed-in-berth' is not a git command" --timeout 30s
      - run: berth host stop

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, install]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: packages-*
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum berth* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes berth* SHA256SUMS
