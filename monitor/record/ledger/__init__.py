"""One SQLite file for each study: event chain, stored files and outbox. All SQL is here."""
