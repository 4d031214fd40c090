"""The rules behind `outdated_outlines.py`: each finds one way in which an outline contradicts the ledger."""
