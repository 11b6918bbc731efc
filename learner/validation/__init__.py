"""The loop of fitting, asking and auditing."""
