"""The subcommands, which need no display."""
