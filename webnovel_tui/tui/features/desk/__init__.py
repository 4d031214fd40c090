"""The day's count, the goal, the calendar, this sitting and the sprint."""
