"""Which op calls which, one layer down the stack."""
