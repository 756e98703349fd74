# `make docs` builds this. The menu comes from docs/README.md.
site_name: Sayso
site_description: A self-hosted approval queue for AI agents
strict: true
use_directory_urls: false
hooks: [doctools/site.py]
not_in_nav: /checkout/

validation:
  absolute_links: warn
  anchors: warn
  omitted_files: warn
  unrecognized_links: warn

theme:
  name: material
  font: false  # Or each page would ask Google for its fonts.
  features: [content.code.copy, navigation.footer, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default, primary: black}
    - {media: "(prefers-color-scheme: dark)", scheme: slate, primary: black}

extra:
  generator: false

# No Mermaid, which the theme would fetch from another host. Draw a diagram in a `text` block.
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      # The anchors that a git host gives, so that a link works in both places.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}
