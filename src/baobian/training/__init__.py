"""From labelled texts to a model folder. Callers check for the `[train]` extra before they import from here."""
