site_name: baobian 褒贬
site_description: Sentiment analysis for Chinese and English that installs light, works offline and learns from your own file.
site_dir: build/manual
use_directory_urls: false  # so that the built pages open from a folder, with no server
exclude_docs: |
  *.py
  __pycache__/

nav:
  - Home: index.md
  - A first report: first-report.md
  - How to:
      - Score a table: scoring.md
      - Report on reviews: report.md
      - Keep and correct themes: themes.md
      - Work in the browser: app.md
      - Find opinions, aspects and emotion: aspects.md
      - Explain a prediction: explaining.md
      - Evaluate a model: evaluating.md
      - Train a model: training.md
      - Serve a model: serving.md
      - Use frames, scikit-learn and Spark: integrations.md
  - Reference:
      - Files, columns and labels: tables.md
      - Python API: api.md
      - The model folder: model-format.md
      - The Reformer and the baselines: methods.md
      - SAMF-BiLSTM: samf.md
      - Rebuilding the bundled models: bundling.md
  - Measurements:
      - Accuracy: accuracy.md
      - Speed and memory: speed.md
      - The papers' experiments: papers.md

theme:
  name: material
  font: false  # no request to the network
  features: [content.code.copy, navigation.sections]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            members_order: source
            separate_signature: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            show_overloads: false
            show_bases: false
            docstring_section_style: list
            filters: ["!^_", "!^(reader|read_many)$"]  # those two are for baobian's own use
            docstring_options:
              warn_missing_types: false

hooks: [docs/source_links.py]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
