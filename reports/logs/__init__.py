"""Reading a run folder back, and `ostend log show`."""
