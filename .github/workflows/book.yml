name: book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm # .ci/run installs Debian's Chromium and TeX
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # the install tests clone the checkout
      - name: Let git read a checkout that the container's user does not own
        run: git config --global --add safe.directory "*"
      - name: Lint, test, rerun the notebooks with papermill, and build
        run: bash .ci/run
      - uses: actions/upload-pages-artifact@v5
        if: github.event_name == 'push'
        with:
          path: _build/html

  publish:
    if: github.event_name == 'push'
    needs: check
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
