"""From labelled texts to a model folder. All but quick training needs the `[train]` extra, which callers check."""
