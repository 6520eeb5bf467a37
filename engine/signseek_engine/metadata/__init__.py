"""Value types for the metadata of entries, forms and examples, independent of storage."""
