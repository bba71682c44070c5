"""The app's addresses, one module for each step. A GET changes nothing, and renders a whole page."""
