"""What is measured as a society plays, and what is written when it ends."""
