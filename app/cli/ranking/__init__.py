"""The subcommands of Judges."""
