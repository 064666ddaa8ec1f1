name: CI
on: [push, pull_request]

jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    steps:
      - run: apt-get update -qq && apt-get install -yq --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # For ruff, which .ci/run takes from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # Objects are built for the runner's processor, which ccache does not take into account.
      - id: processor
        run: echo "hash=$(grep -E '^(vendor_id|cpu family|model|flags)' /proc/cpuinfo | sort -u | sha256sum | cut -c1-16)" >> "$GITHUB_OUTPUT"
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/ccache
            ~/.cache/ritzkit-tidy
          key: ci-${{ steps.processor.outputs.hash }}-${{ github.sha }}
          restore-keys: ci-${{ steps.processor.outputs.hash }}-
      - run: .ci/run
