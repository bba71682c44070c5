"""The fourth stage: a `Summary` in; sentences, a page, a workbook and JSON out."""
