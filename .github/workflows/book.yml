name: Test and publish

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/huggingface
            ~/.cache/herdlib-tests
          key: models-${{ hashFiles('constraints.txt') }}
      - name: Install llama-server
        run: |
          micromamba create -y -q -p "$RUNNER_TEMP/llama" -c conda-forge 'llama.cpp=*=cpu*'
          echo "LLAMA_SERVER=$RUNNER_TEMP/llama/bin/llama-server" >> "$GITHUB_ENV"
      # The runner has Chrome. It has no copy of the benchmarks, so their tests may skip here.
      - run: env -u CI make test

  # To publish, set Pages to "GitHub Actions" and the repository variable PUBLISH_SITE to true.
  publish:
    needs: test
    if: github.ref == 'refs/heads/main' && vars.PUBLISH_SITE == 'true'
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make book
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html
      - id: deployment
        uses: actions/deploy-pages@v4
