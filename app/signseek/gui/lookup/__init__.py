"""The lookup controller, and the widgets that display and filter search results."""
