version: "2"

linters:
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocognit
    - lll
    - misspell
    - nilerr
    - unconvert
    - usestdlibvars
  settings:
    gocognit:
      min-complexity: 25
    lll:
      line-length: 150
    misspell:
      mode: restricted # comments only: the sample mails are in many languages
    staticcheck:
      # ST1005 forbids sentences in errors. Ours name a cause and a remedy.
      checks: [all, -ST1005]
    depguard:
      rules:
        recorder:
          files: ["**/recorder/**"]
          deny:
            - {pkg: github.com/replaydiff/replaydiff/differ, desc: imports run from differ to recorder}
            - {pkg: github.com/replaydiff/replaydiff/replay, desc: imports run from replay to recorder}
            - {pkg: github.com/replaydiff/replaydiff/reports, desc: imports run from reports to recorder}
        vocabulary:
          files: ["**/recorder/*.go", "!$test"]
          allow: [$gostd]
        differ:
          files: ["**/differ/**"]
          deny:
            - {pkg: github.com/replaydiff/replaydiff/replay, desc: imports run from replay to differ}
            - {pkg: github.com/replaydiff/replaydiff/reports, desc: imports run from reports to differ}
        replay:
          files: ["**/replay/**", "!$test"]
          deny:
            - {pkg: github.com/replaydiff/replaydiff/reports, desc: replay and reports do not know each other}
        reports:
          files: ["**/reports/**"]
          deny:
            - {pkg: github.com/replaydiff/replaydiff/replay, desc: replay and reports do not know each other}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/replaydiff/replaydiff]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
