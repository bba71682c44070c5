"""The fourth stage: a `Summary` in; sentences, a page and JSON out."""
