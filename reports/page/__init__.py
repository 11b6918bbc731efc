"""`ostend log html`. The modules turn a run into JSON, which the scripts in static/ draw."""
