"""Helpers, fakes and generated data that the tests share."""
