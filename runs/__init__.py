"""Run folders: what they hold, and how it is written and read."""
