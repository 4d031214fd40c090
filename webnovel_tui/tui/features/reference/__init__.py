"""A reference beside the editor: an old chapter, an outline, a page of the story bible or a search hit."""
