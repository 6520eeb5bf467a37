"""Download of example videos from the Internet Archive's public-domain ASL dictionary."""
