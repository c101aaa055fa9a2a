"""The subcommand of Outliers."""
