"""The screens behind `features/models.py`."""
