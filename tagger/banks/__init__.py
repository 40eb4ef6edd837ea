"""The pages, jobs and commands with which admins fill and shape a bank."""
