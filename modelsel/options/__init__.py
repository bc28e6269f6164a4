"""How an option is declared, and those that every analysis shares."""
