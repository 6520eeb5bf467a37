"""A clip that is browsed on a timeline, and tracked one part at a time."""
