"""What a person sees: the window and the command line. No mathematics lives here."""
