format: jb-book
root: notebooks/introduction
parts:
  - caption: One agent and a crowd
    chapters:
      - file: notebooks/preliminaries
      - file: notebooks/response_curve
  - caption: From one agent to a group
    chapters:
      - file: notebooks/cooling
      - file: notebooks/runaway
  - caption: Real models and real records
    chapters:
      - file: notebooks/phase_diagram
      - file: notebooks/portfolio
      - file: notebooks/majority_force
      - file: notebooks/real_debates
  - caption: What else moves an agent
    chapters:
      - file: notebooks/confidence
      - file: notebooks/formats
      - file: notebooks/rationality
      - file: notebooks/models
      - file: notebooks/one_law
  - caption: Measures that mislead
    chapters:
      - file: notebooks/societies
      - file: notebooks/conformity
      - file: notebooks/group_size
  - caption: When talk helps
    chapters:
      - file: notebooks/cascades
      - file: notebooks/evidence
  - caption: Remedies
    chapters:
      - file: notebooks/knobs
      - file: notebooks/mixing
      - file: notebooks/control
  - caption: Your own agents
    chapters:
      - file: notebooks/your_model
      - file: notebooks/your_logs
  - caption: Summary and teaching
    chapters:
      - file: notebooks/conclusion
      - file: book/claims
      - file: book/papers
      - file: book/notation
      - file: book/teaching
      - file: book/references
  - caption: Manual
    chapters:
      - file: book/guide/getting-started
      - file: book/guide/audit
      - file: book/guide/score
      - file: book/guide/log-formats
      - file: book/guide/replies
      - file: book/guide/notebooks
      - file: book/guide/models
      - file: book/guide/your-agent
      - file: book/guide/questions
      - file: book/guide/ising
      - file: book/guide/stored-results
      - file: book/guide/studies
      - file: book/guide/speed
      - file: book/guide/architecture
      - file: book/guide/add-an-experiment
      - file: book/guide/api
