"""What a network's further outputs mean. docs/model-format.md gives their shapes."""

EMOTIONS = ("anger", "fear", "joy", "sadness", "surprise", "none")
SIDES = ("negative", "neutral", "positive")

# The logits in `tags`. A token is among an opinion's judging words, or is the first of them. That opinion has a
# subject and is not mere venting, is about something other than the thing under review, or tells of harm.
TAGS = ("inside", "begins", "subject", "other", "harm")
INSIDE, BEGINS, SUBJECT, OTHER, HARM = range(len(TAGS))

# `about` is two vectors joined: the topic, whatever is said of it, and then the meaning of the words themselves.
TOPIC_WIDTH = 96
WORDING_WIDTH = 128
