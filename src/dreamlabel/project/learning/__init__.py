"""The Learner that follows a project's store."""
