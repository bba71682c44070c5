"""The experiments of both papers. docs/papers.md gives the results."""
