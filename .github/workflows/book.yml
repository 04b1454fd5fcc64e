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
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - uses: actions/cache@v5
        with:
          path: |
            ~/.cache/huggingface
            ~/.cache/herdlib-tests
          key: models-${{ hashFiles('constraints.txt') }}
      - name: Install llama-server
        run: |
          micromamba create -y -q -p "$RUNNER_TEMP/llama" -c conda-forge 'llama.cpp=*=cpu*'
          echo "LLAMA_SERVER=$RUNNER_TEMP/llama/bin/llama-server" >> "$GITHUB_ENV"
      - name: Install pdflatex
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends texlive-latex-base texlive-latex-recommended
      # The runner has Chrome. It has no copy of the benchmarks, so their tests may skip here.
      - run: env -u CI make test

  # The route that students take: pip, no make, and no checkout to stand in.
  install:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          path: source
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install ./source
      - run: herdlib init mine
      - run: herdlib build
        working-directory: mine
      - run: herdlib audit --model "ising:conformity=0.3,bias=0.2"
      - run: herdlib score mine/_build/results/your_logs/tables/example_log.csv

  # Colab and Binder open the student notebooks from a branch of their own, which this replaces.
  student:
    needs: test
    if: github.ref == 'refs/heads/main' && vars.PUBLISH_STUDENT_BRANCH == 'true'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m pip install -c constraints.txt . && herdlib build --student
      - run: |
          git checkout --orphan student
          git --work-tree=_build/student add --all
          git -c user.name=workflow -c user.email= commit -m "Make the student edition"
          git push --force origin student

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
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make book
      - name: Publish no site whose exercises cannot run
        run: test -f _build/html/_static/python/pyodide.asm.wasm
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - id: deployment
        uses: actions/deploy-pages@v5
