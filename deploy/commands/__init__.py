"""Subcommands that reach boards. Each imports its work when run."""
