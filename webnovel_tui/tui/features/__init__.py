"""One module a feature, each exposing `FEATURE`. All load at start-up, so heavy imports wait in handlers."""
