"""The Compare view, which shows an attempt beside the example of a sign."""
