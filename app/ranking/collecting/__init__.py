"""The dialogs and commands by which a study collects its own votes."""
