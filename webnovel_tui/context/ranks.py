"""The rank of each kind of line in a brief. Within one `Authority`, a higher rank is dropped sooner.

A line without one has rank 0. The members of a list add their position in it to the list's rank.
"""

# Authority.AUTHOR
BOOK_TITLE = -1
CHAPTER_FOCUS = 1
IDEA = 2
STYLE_RULE = 10
# Small, so that the whole note ranks before the focus.
PER_NOTE_LINE = 0.001

# Authority.OUTLINE
UNSETTLED_WARNING = -1
# These repeat the outline, so they are dropped before any of it.
CLOSING_FIELD = 1000

# Authority.MASTER
HARD_CONSTRAINT = 1
PLANNED_TIME = 2
REALM_LADDER = 5
PREMISE = 3
INSTRUCTION = 10
WORLD = 20
LESSON = 30
AUTHOR_SAMPLE = 40

# Authority.REASONING
ANTI_PATTERN = 1

# Authority.COMMITS
PREVIOUS_ENDING = -3
PREVIOUS_HANDOFF = -2
PREVIOUS_SUMMARY = -1
IDENTITY = 0
PINNED_THREAD = 0
STATE = 0.25
CAST_THREAD = 0.5
CAST_RELATION = 1
SECRET = 1
SIMILAR_THREAD = 1
DUE_THREAD = 2
BEAT = 3
NEXT_CHAPTER = 0
THIS_ARC = 2
LAST_VOLUME = 2.5
PACING = 4
RELEVANT_NOTE = 2
DEATH_SCENE = 4
NEWEST_OTHER_HOLDING = 4
OLDER_SUMMARY = 6
OTHER_SECRET = 7
OTHER_HOLDING = 7
SPOKEN_LINE = 9
RECALLED_PASSAGE = 10
OTHER_NOTE = 14
RECENT_VOLUME = 16
OLDEST_SUMMARY = 20
OTHER_THREAD = 20
OTHER_RELATION = 30
OLDER_VOLUME = 35
COMMITTED_SAMPLE = 50
# The facts of an entity that is only implied or near rank this many times lower.
IMPLIED_ENTITY_FACTOR = 3
# Added for an attribute that is not in the registry, an entity that is only implied, and a spare thread.
CUSTOM_ATTRIBUTE_PENALTY = 2
IMPLIED_ENTITY_PENALTY = 2
SPARE_THREAD_PENALTY = 100
# Added for what this chapter is unlikely to use: the looks of the dead, or a thing that is only near.
BACKGROUND_PENALTY = 8
