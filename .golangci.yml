version: "2"
run:
  tests: true
  build-tags: [agents, browser, wine]
linters:
  default: standard
  enable: [copyloopvar, errorlint, gocritic, intrange, misspell, modernize, nolintlint, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    errcheck:
      # A terminal that cannot be written to cannot be told so either.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, (*os.File).Close, (io.Closer).Close, (io.ReadCloser).Close, "(*github.com/gofrs/flock.Flock).Close"]
    misspell:
      ignore-rules: [cancelled, mosquitto]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
