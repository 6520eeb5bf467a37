"""Parts of the fingerspelling pages: the spelling figure, letter rows and linked words."""
