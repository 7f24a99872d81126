# Runs every benchmark in turns with an earlier revision. Hosted runners differ from one day to the next, so no stored
# baseline would fit them.
name: Benchmarks

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:
    inputs:
      against:
        description: The revision to compare with. The default is the last that is a week old.

permissions:
  contents: read

jobs:
  regression:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Install Rust, a software adapter and Valgrind
        run: |
          rustup update stable
          sudo apt-get update -qq
          sudo apt-get install -y --no-install-recommends mesa-vulkan-drivers libvulkan1 valgrind
      - name: Fetch the level
        run: cargo run --release --locked -- fetch-assets --assets data/game
      - name: Compare
        shell: bash
        env:
          AGAINST: ${{ inputs.against }}
        run: |
          revision=${AGAINST:-$(git rev-list -1 --first-parent --before="1 week ago" HEAD)}
          check=(cargo run --release --locked --bin bench -- check --against "${revision:-HEAD~1}")
          "${check[@]}" --instructions | tee check.txt
          "${check[@]}" | tee -a check.txt
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: benchmarks
          path: check.txt
