"""What an auditor hands over: the report, feedback sheets and tables, with names or with codes."""
