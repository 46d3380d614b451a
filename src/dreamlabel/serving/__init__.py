"""A project while it is served: a session for each annotator, and the background trainer."""
