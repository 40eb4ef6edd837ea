"""Who may do what: sign-in, roles in each bank, and one-time links."""
