"""The prose editor.

`pane` is the whole widget. Its text area is three classes: `view` draws, `edits` guards and counts changes,
and `area` handles keys. `buffer` and `autosave` write the file.
"""
