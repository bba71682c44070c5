"""The HTTP service behind `baobian serve`."""
