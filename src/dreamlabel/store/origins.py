"""How an answer came about, where no strategy and no random draw asked for it."""

IMPORTED = "import"
UNASKED = "user"
SEARCHED = "search"
READ = "read"  # on the way through a long text
OUTSIDE = "outside"  # in another tool, which may take it back, so it is stored even if it says nothing new
OVERLAP = "overlap"  # a second opinion on a colleague's answer

# Going back to an answer. Even the same value is news then: it says that someone has looked.
EDITED, REVIEWED, SETTLED, NEW_LABEL = REVISITS = ("edit", "review", "settle", "new label")

LATE = "late"  # how the history shows an answer that a newer decision had overtaken

OWNER = "owner"  # the annotator who has no name of their own
