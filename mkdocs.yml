site_name: Sevens
site_description: Reinforcement-learning environments for the poker game 7s, 8s, and 9s
use_directory_urls: false # so that the pages also open straight from the disk
hooks: [docs/site_hooks.py]

# Paths start at the top of the repository: see docs/site_hooks.py.
nav:
  - Home: README.md
  - Tutorial: docs/tutorial.md
  - Manual:
      - docs/environments.md
      - docs/features.md
      - docs/rl-libraries.md
      - docs/archetypes.md
      - docs/training.md
      - docs/fields.md
      - docs/learners.md
      - docs/algorithms.md
      - docs/evaluation.md
      - docs/matches.md
      - docs/home-games.md
      - docs/search.md
      - docs/small-games.md
      - docs/openspiel.md
      - docs/language-models.md
      - docs/advice.md
      - docs/playing.md
      - docs/hand-histories.md
      - docs/house-variants.md
  - Measurements:
      - docs/results.md
      - docs/performance.md
      - docs/findings.md
      - docs/strategy.md
  - Rules:
      - Overview: seeds/README.md
      - seeds/common.md
      - seeds/passing.md
      - seeds/mini.md
      - seeds/stud8.md
      - seeds/spit.md
      - seeds/makes_it.md
      - seeds/stud.md
      - docs/glossary.md
  - API reference:
      - docs/api/environments.md
      - docs/api/histories.md
      - docs/api/agents.md
      - docs/api/training.md
  - Development:
      - docs/architecture.md
      - docs/contributing.md
      - CHANGELOG.md

validation:
  nav: { omitted_files: warn }
  links: { anchors: warn, absolute_links: warn, unrecognized_links: warn }

theme:
  name: readthedocs
  highlightjs: false # it would be fetched from the web; Pygments colours the code instead

extra_css: [docs/site.css]

markdown_extensions:
  - pymdownx.highlight: { noclasses: true }
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents, training, cli]
          options:
            extensions: [docs/site_hooks.py]
            filters: ["!^_"]
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_attribute_values: false
            show_bases: false
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
