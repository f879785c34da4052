name: Test and publish

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    env:
      PUC_BROWSER: google-chrome
      PUC_REQUIRE_DATA: "1" # a test that would skip for want of a data file fails
      TORCH_INDEX: ${{ vars.TORCH_INDEX }} # PyTorch's index of CPU builds
      # For the repository link and the launch button.
      BOOK_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
      BOOK_REVISION: ${{ github.sha }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the install test clones this checkout
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
      - run: make venv
      # The data sets stay in the cache, outside the checkout, and are never published.
      - id: data
        uses: actions/cache/restore@v6
        with:
          path: ~/.cache/puc_lib
          key: data-${{ hashFiles('puc_lib/datasets/registry.txt') }}
          restore-keys: data-
      - run: .venv/bin/python -m tools.data
      - if: steps.data.outputs.cache-hit != 'true'
        uses: actions/cache/save@v6 # before the tests, so that a failure costs no second download
        with:
          path: ~/.cache/puc_lib
          key: ${{ steps.data.outputs.cache-primary-key }}
      - run: .ci/run
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  # The library alone, at the two ends of what pyproject.toml allows. No data set is downloaded.
  newest:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.14"
      - run: python -m pip install --editable ".[book,cluster,test]"
      - run: >-
          python -m pytest -q --numprocesses 2 --ignore tests/book
          -W error::DeprecationWarning -W error::FutureWarning

  oldest:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Pin each dependency at its lower bound
        run: sed -nE '/^dependencies/,/^]/s/ *"(.*)>=([0-9.]*).*/\1==\2/p' pyproject.toml > oldest.txt
      - run: python -m pip install --requirement oldest.txt --editable ".[book,test]"
      - run: python -m pytest -q --numprocesses 2 --ignore tests/book

  # Needs Settings > Pages > Source set to "GitHub Actions".
  publish:
    if: github.event_name == 'push'
    needs: test
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
