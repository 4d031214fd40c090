"""The day's count, the goal and the calendar."""
