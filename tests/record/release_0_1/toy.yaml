study: toy
folder: in
settle_seconds: 0
data:
  files: "*.csv"
  participant: {filename: "{id}.csv"}
  value: time
  condition: type
  roster: {file: log.tsv, id: id, exclude: why}
analysis:
  test: paired
  contrast: [new, old]
  alternative: two-sided
  prior: {family: cauchy, scale: medium}
stopping: {boundaries: {h0: 1/10, h1: 30}, min_n: 4, step: 1, max_n: 10}
notify: [{name: pi, url: "json://127.0.0.1:9/never-sent"}]
