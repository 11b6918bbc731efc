site_name: ostend
site_dir: build/site
strict: true
use_directory_urls: false  # Links then work from a folder too. Only the search needs a server.
hooks: [docs/hooks.py]
exclude_docs: |
  /hooks.py
  __pycache__/
not_in_nav: /examples/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # Web fonts would come from another host.
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs]

extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight: {pygments_lang_class: true}
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [build/docs-source]  # See docs/hooks.py.
          options:
            extensions: [docs/hooks.py:FencedExamples]
            heading_level: 2
            show_root_heading: true
            show_source: false
            show_bases: false
            show_labels: false
            show_attribute_values: false
            show_if_no_docstring: true
            separate_signature: true
            members_order: source
            filters: ["!^_"]

nav:
  - Home: index.md
  - Guide:
      - guide/index.md
      - guide/align.md
      - guide/convert.md
      - guide/review.md
      - guide/releases.md
      - guide/link.md
      - guide/teach.md
      - guide/learn.md
      - guide/judge.md
      - guide/results.md
      - guide/merge.md
      - guide/society.md
      - guide/member.md
  - Reference:
      - Python: [api.md, api-results.md, api-classes.md, settings.md, judges.md, extending.md]
      - Tasks: [dialogue.md, aligning.md, review.md, linking.md, consensus.md, memory.md]
      - Inputs and outputs: [ontologies.md, tables.md, expressions.md, runs.md, logs.md, exports.md]
      - Methods: [learning.md, properties.md, yinyang.md]
      - Simulation: [societies.md, scenarios.md, experiments.md]
      - Between machines: [agents.md, compose.md, trust.md, protocol.md, sealing.md]
      - The project: [benchmarks.md, development.md]
