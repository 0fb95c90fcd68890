site_name: ais_bench
site_dir: build/site
use_directory_urls: false # so that the site also opens from disk
theme:
  name: readthedocs
  highlightjs: false # it would load from another host
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Home: index.md
  - Tutorial:
      - Your first runs: tutorial.md
      - 入门教程: tutorial_zh.md
  - Guides:
      - Servers and hosted APIs: models.md
      - Local models: local-models.md
      - Getting data: datasets.md
      - Faults and resume: reliability.md
      - The report: report.md
      - DeepSeek-R1 on GPQA: guide-deepseek-r1.md
      - 复现 DeepSeek-R1 的分数: guide-deepseek-r1_zh.md
      - Azure models on MMLU: guide-azure-mmlu.md
      - Suites and recipes: recipes.md
      - Comparing two runs: compare.md
      - Did quantisation hurt?: guide-quantisation.md
      - Gates and samples: gates.md
      - Checking a deployment: check.md
      - Load testing: load-testing.md
      - History and CI: history.md
      - Your own data: own-data.md
      - Rubrics, labels and JSON: own-tasks.md
      - Judges and conversations: judge.md
      - Tool calls and agents: tools.md
      - Agent benchmarks: agent-benchmarks.md
      - Code and instruction following: code.md
      - Images: images.md
      - Long context: long-context.md
      - lm-eval's tasks: lm-eval.md
      - Clusters: clusters.md
      - Your own components: extending.md
      - Moving from AISBench: from-aisbench.md
      - Troubleshooting: troubleshooting.md
  - Reference:
      - Command line: cli.md
      - Config file: config.md
      - Prompts: prompts.md
      - Python interface: python.md
      - Run folder: output.md
      - Benchmarks: benchmarks.md
      - Grading: grading.md
      - Metrics: metrics.md
      - Glossary: glossary.md
  - Architecture:
      - Overview: architecture.md
      - Performance: performance.md
      - Contributing: contributing.md
      - Adding a benchmark: add-benchmark.md
