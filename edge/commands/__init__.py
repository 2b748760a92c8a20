"""Subcommands that work on a board. Each imports its work when run, so that help is instant."""
