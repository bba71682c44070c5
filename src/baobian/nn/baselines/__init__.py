"""The networks that the two methods are compared with."""
