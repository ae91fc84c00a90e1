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
    # Imports run one way: cmd -> the root -> replay and reports -> differ -> recorder -> internal. Tests and their support may look up.
    depguard:
      rules:
        vocabulary:
          files: ["${config-path}/recorder/*.go", "!$test"]
          allow: [$gostd, github.com/replaydiff/replaydiff/internal/currency]
        recorder:
          files: ["${config-path}/recorder/**", "!$test"]
          deny:
            - {pkg: github.com/replaydiff/replaydiff/differ, desc: recorder is the lowest layer}
            - {pkg: github.com/replaydiff/replaydiff/replay, desc: recorder is the lowest layer}
            - {pkg: github.com/replaydiff/replaydiff/reports, desc: recorder is the lowest layer}
        differ:
          files: ["${config-path}/differ/**", "!$test"]
          deny:
            - {pkg: github.com/replaydiff/replaydiff/replay, desc: differ is below replay}
            - {pkg: github.com/replaydiff/replaydiff/reports, desc: differ is below reports}
            - {pkg: github.com/replaydiff/replaydiff/recorder/tap, desc: differ does no I/O}
            - {pkg: github.com/jackc/pgx, desc: differ does no I/O}
            - {pkg: os, desc: differ does no I/O}
            - {pkg: net$, desc: differ does no I/O}
            - {pkg: net/http, desc: differ does no I/O}
        replay:
          files: ["${config-path}/replay/**", "!$test"]
          deny:
            - {pkg: github.com/replaydiff/replaydiff/reports, desc: replay and reports do not know each other}
        reports:
          files: ["${config-path}/reports/**", "!$test"]
          deny:
            - {pkg: github.com/replaydiff/replaydiff/replay, desc: replay and reports do not know each other}
            - {pkg: github.com/replaydiff/replaydiff/recorder/tap, desc: reports only read what was recorded}
        shared:
          files: ["${config-path}/internal/**", "!${config-path}/internal/testenv/**", "!$test"]
          deny: # but for the shared words, recorder itself, which import nothing that could lead back
            - {pkg: github.com/replaydiff/replaydiff/recorder/, desc: every layer may use these packages}
            - {pkg: github.com/replaydiff/replaydiff/differ, desc: every layer may use these packages}
            - {pkg: github.com/replaydiff/replaydiff/replay, desc: every layer may use these packages}
            - {pkg: github.com/replaydiff/replaydiff/reports, desc: every layer may use these packages}
        top:
          files: ["$all", "!${config-path}/cmd/**", "!${config-path}/*.go", "!$test"]
          deny:
            - {pkg: github.com/replaydiff/replaydiff$, desc: only the command is above the root package}
        testsupport:
          files: ["$all", "!**/*test/*.go", "!${config-path}/internal/testenv/**", "!$test"]
          deny:
            - {pkg: testing, desc: the product behaves the same in a user's test}
        demo:
          files: ["$all", "!${config-path}/cmd/**", "!${config-path}/fixtures/**", "!$test"]
          deny:
            - {pkg: github.com/replaydiff/replaydiff/fixtures, desc: only the command knows the demo}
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
