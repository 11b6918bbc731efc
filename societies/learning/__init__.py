"""One agent: how it plays, whom it believes, and how it revises its definitions."""
