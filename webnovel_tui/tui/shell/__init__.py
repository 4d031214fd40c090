"""The frame of the IDE, which imports no feature.

From the top: `feature` (what a feature declares), `ide` (what its handlers get), `session` (one open book),
`workbench` (its screen), `host` (dialogs and background work), and `registry` (the action table).
"""
