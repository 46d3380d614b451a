"""Other labelling tools' formats."""
