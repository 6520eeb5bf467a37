"""The pages of the main window, one per module. `PageStack` shows one at a time.

To add a page:

1. Subclass `base.BasePage` (pass `shows_camera` if the user signs there) or `base.FullWidthPage`
   (implement `reload_content`) in a new module here. Read and edit the lexicon through
   `WindowServices`, and request navigation by emitting signals: a page knows no other page.
2. Create it in a controller, register it with `PageStack.add_pages` and connect its signals:
   in `controllers.lookup_pages`, or in `controllers.editor_pages` if it edits the lexicon.
3. Add a controller method that shows it: `PageStack.set_root_page` for a top-level page, or
   `PageStack.push_page` for one that Back returns from.
4. For a top-level page, add an `ActionId` (text and shortcut) in `gui.core.action_ids`, an item in
   `gui.sidebar` and a row in `gui.actions`.

Declare any setting that the page stores in `gui.core.settings`.

A page that consumes captured attempts, in place of a lookup, also needs an item in
`LookupPagesController.attempt_handlers`.
"""
