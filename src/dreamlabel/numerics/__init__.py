"""The optimiser and the linear algebra that the students share."""
