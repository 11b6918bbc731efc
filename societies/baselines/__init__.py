"""Two simple members to compare with. They use only what `ostend.Member` offers, so they are also examples."""
