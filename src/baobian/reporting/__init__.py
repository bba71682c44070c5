"""The analyst's report: exports are read as entries, judged, summarised, and written as one page."""
