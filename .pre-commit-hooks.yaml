- id: opcat-check
  name: opcat check
  description: Check the code against the framework releases that it declares or that you name.
  # The whole repository, since a guard in one file decides what runs in another.
  entry: opcat check .
  args: [--declared]
  pass_filenames: false
  language: python
  files: (?i)(\.py|\.ipynb|pyproject\.toml|setup\.cfg|requirements.*\.(txt|in))$
