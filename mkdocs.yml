site_name: genrecrawl
site_description: A web crawler that turns one sentence into a dataset
site_dir: build/site
strict: true
theme:
  name: readthedocs
  highlightjs: false # it would be loaded from another host
plugins: [search]
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - index.md
  - Guides:
      - guides/sentence.md
      - guides/products.md
      - guides/examples.md
      - guides/answers.md
      - guides/audit.md
      - guides/app.md
      - guides/news.md
      - guides/common-crawl.md
      - guides/retrieval.md
      - guides/python.md
      - guides/fresh.md
      - guides/scrapy.md
      - guides/publications.md
  - Reference:
      - reference/commands.md
      - reference/arguments.md
      - reference/fields.md
      - reference/topics.md
      - reference/crawling.md
      - reference/search.md
      - reference/output.md
      - reference/archives.md
      - reference/language-model.md
      - reference/large-crawls.md
      - reference.md
  - Explanations:
      - explanations/scoring.md
      - explanations/audit.md
      - explanations/steering.md
      - explanations/pages.md
      - explanations/kinds.md
      - explanations/columns.md
      - explanations/classic.md
      - figures.md
      - architecture.md
