# The tools come from your environment, so they are the versions that .ci/run would use.
repos:
  - repo: local
    hooks:
      - {id: ruff, name: ruff, entry: ruff check --force-exclude --fix, language: system, types_or: [python, jupyter]}
      - {id: ruff-format, name: ruff format, entry: ruff format --force-exclude, language: system, types_or: [python, jupyter]}
      - {id: imports, name: lint-imports, entry: lint-imports, language: system, types: [python], pass_filenames: false}
