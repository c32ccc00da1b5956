site_name: advcoref
site_description: Find where a coreference resolver breaks, and train one that breaks less.

# The site's root is the checkout's, so that one link works both here and in the plain files.
# assets/ is the theme's own.
docs_dir: .
site_dir: ../advcoref-site
exclude_docs: |
  *
  !/assets/**
  !/README.md
  !/CHANGELOG.md
  !/CONTRIBUTING.md
  !/HF_CARD.md
  !/docs/
  !/docs/**
  !/examples/*.ipynb
  !/results/**
  !/scripts/*.py
  !/advcoref/ready/*/README.md
  !/advcoref/leakage/place_lists/README.md
  !/advcoref/leakage/place_lists/LGPL-2.1.txt
  !/advcoref/adversarial/step.py
  !/advcoref/text/languages/*.toml
not_in_nav: |
  /HF_CARD.md
  /advcoref/

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
  links:
    not_found: warn

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default, primary: white}
    - {media: "(prefers-color-scheme: dark)", scheme: slate, primary: black}

markdown_extensions:
  - pymdownx.escapeall # as on GitHub, for the \< in generated tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - same-dir
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            members_order: source
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_root_full_path: true
            show_source: false
            docstring_options: {warnings: false}
            docstring_section_style: list
            filters: ["!^_", "!^(blocks|rows)$"]

nav:
  - README.md
  - Guides:
      - docs/guides/predict.md
      - docs/guides/test-a-resolver.md
      - docs/guides/train.md
      - docs/guides/own-model.md
      - docs/guides/run-a-study.md
      - docs/guides/publish.md
  - Results:
      - docs/results/models.md
      - docs/results/claims.md
      - docs/results/scorecards.md
      - docs/results/adversaries.md
      - docs/results/performance.md
  - Reference:
      - docs/reference/commands.md
      - docs/reference/python.md
      - docs/reference/settings.md
      - docs/reference/prediction.md
      - docs/reference/resolvers.md
      - docs/reference/evaluation.md
      - docs/reference/stress.md
      - docs/reference/perturbations.md
      - docs/reference/training.md
      - docs/reference/adversaries.md
      - docs/reference/studies.md
      - docs/reference/hub.md
      - docs/reference/languages.md
  - Data:
      - docs/reference/corpora.md
      - docs/reference/formats.md
      - docs/reference/annotation-tools.md
  - Methods:
      - docs/methods/networks.md
      - docs/methods/metrics.md
      - docs/methods/statistics.md
      - docs/methods/no-leakage.md
      - docs/methods/calibration.md
      - docs/methods/mention-pairs.md
  - Development:
      - CONTRIBUTING.md
      - docs/architecture.md
      - CHANGELOG.md
