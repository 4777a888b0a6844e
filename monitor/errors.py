"""Errors whose text is written for the user, and the exit status of each."""


class SeqmonError(Exception):
    """Work could not be done. The text says where, what was found and what to do."""

    exit_status = 1


class UsageError(SeqmonError):
    """A command or a study file asks for something impossible."""

    exit_status = 2
