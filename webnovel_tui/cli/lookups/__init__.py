"""The look-ups of `query`: one function each, from a `Lookup` to JSON data and table rows."""
