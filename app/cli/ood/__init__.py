"""The subcommands of Out of distribution."""
