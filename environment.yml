# conda env create -f environment.yml && conda activate herd && herdlib build
name: herd
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - anywidget>=0.9
  - backports.zstd>=1.0
  - chardet>=7.4.1
  - click>=8.2
  - huggingface_hub>=1.0
  - ipykernel>=6.29
  - ipywidgets>=8.1
  - jupyter-book>=1.0.4,<2
  - jupyterlab
  - latex2mathml>=3.77
  - matplotlib-base>=3.9
  - nbclient>=0.10
  - networkx>=3.2
  - nodejs  # its npm fetches the Python that runs the exercises in a browser
  - numpy>=2.0
  - openai>=2.0
  - openpyxl>=3.1
  - pandas>=2.2
  - papermill>=2.6
  - platformdirs>=4
  - pyarrow>=16
  - pydantic>=2.9
  - pydata-sphinx-theme>=0.15.4,<0.17
  - scipy>=1.13
  - sphinx-book-theme>=1.1.3,<1.3
  - statsmodels>=0.14.4
  - tqdm>=4.66
  - pip
  - pip:
      - -e .
