"""What the agents are given: the world, their views and samples of it, the network and its changes."""
