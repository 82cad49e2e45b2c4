name: CI

on:
  push:
  pull_request:
  # On these two, .ci/nightly takes the place of .ci/run.
  schedule:
    - cron: '17 2 * * *'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.name }}
    runs-on: ubuntu-latest
    # Its own server is the oldest that the extension supports.
    container: debian:12
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: Checks on PostgreSQL 15 and 18
          - name: Tests on PostgreSQL 16
            server: 16
          - name: Tests on PostgreSQL 17
            server: 17
    steps:
      # Without git, the checkout would be a plain download, which "make dist" cannot pack.
      - run: |
          apt-get update
          apt-get install -y --no-install-recommends bzip2 ca-certificates git make
          git config --system --add safe.directory '*'
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - if: ${{ !matrix.server }}
        run: |
          micromamba --version
          .ci/${{ (github.event_name == 'schedule' || github.event_name == 'workflow_dispatch') && 'nightly' || 'run' }}
      - if: ${{ matrix.server }}
        run: |
          pg_config=$(scripts/helpers/conda-server ${{ matrix.server }})
          PG_CONFIG=$pg_config COPT=-Werror make test
