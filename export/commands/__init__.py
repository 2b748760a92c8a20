"""Subcommands that make and judge models. Each imports its work when run."""
