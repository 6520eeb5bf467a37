"""Controllers that create the pages, connect their signals and navigate between them."""
