"""A project's file. All the SQL is here."""
