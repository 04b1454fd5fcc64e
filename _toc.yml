format: jb-book
root: notebooks/introduction
parts:
  - caption: One agent and its peers
    chapters:
      - file: notebooks/preliminaries
      - file: notebooks/confidence
      - file: notebooks/formats
      - file: notebooks/control
      - file: notebooks/rationality
      - file: notebooks/models
  - caption: The physics of consensus
    chapters:
      - file: notebooks/portfolio
      - file: notebooks/cooling
      - file: notebooks/runaway
      - file: notebooks/phase_diagram
      - file: notebooks/knobs
      - file: notebooks/mixing
  - caption: What holds up
    chapters:
      - file: book/claims
      - file: book/references
  - caption: Manual
    chapters:
      - file: book/guide/getting-started
      - file: book/guide/notebooks
      - file: book/guide/models
      - file: book/guide/questions
      - file: book/guide/ising
      - file: book/guide/stored-results
      - file: book/guide/speed
      - file: book/guide/architecture
