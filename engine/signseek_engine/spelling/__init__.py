"""Recognition of ASL fingerspelling: letters, digits, and the words that they may spell."""
