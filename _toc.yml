format: jb-book
root: book/index
parts:
  - caption: Before you start
    chapters:
      - file: book/map
      - file: book/notation
  - caption: The paper
    numbered: 1
    chapters:
      - file: notebooks/risk_derivation
      - file: notebooks/illustration
      - file: notebooks/estimation
      - file: notebooks/positive_only_shift
      - file: notebooks/negative_only_shift
      - file: notebooks/convergence
      - file: notebooks/benchmarks
  - caption: The slides
    numbered: 1
    chapters:
      - file: notebooks/pu_scenarios
      - file: notebooks/em_and_mm
  - caption: In practice
    numbered: 1
    chapters:
      - file: notebooks/when_weights_help
      - file: notebooks/beyond_the_paper
      - file: notebooks/real_shifts
      - file: notebooks/on_the_target
      - file: notebooks/the_prior
      - file: notebooks/your_own_data
      - file: notebooks/compare_your_own
  - caption: Findings
    chapters:
      - file: notebooks/claims
  - caption: Appendices
    chapters:
      - file: notebooks/readings
      - file: notebooks/levels
      - file: notebooks/default_members
  - caption: Reference
    chapters:
      - file: book/glossary
      - file: book/score
      - file: book/files
      - file: book/speed
      - file: book/rerunning
      - file: book/data
      - file: book/errata
      - file: book/api
      - file: book/references
