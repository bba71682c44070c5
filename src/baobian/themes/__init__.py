"""Opinions in, named themes out. There is no report here, and the model is only a function that embeds phrases.

opinions    the table that everything here works on
space       the vectors that are compared, and every threshold on them
smoothing   correct those vectors by the export's own words
cluster     average linkage, and assigning to the nearest cluster
naming      a theme's name from its reviewers' words (`names`, `faults`, `terms`), or from a built-in aspect (`lending`)
words       place complaints by the words that they share with a theme, or with each other
discovery   all of those together: `find_themes`
issues      the specific complaints or praise within a theme
theme       a `Theme`, and a user's edits
matching    themes that are known only by example phrases
file        the themes file
"""

from baobian.themes.discovery import find_themes
from baobian.themes.issues import find_issues
from baobian.themes.opinions import Opinions
from baobian.themes.theme import Theme, Themes, add, hide, merge, rename

__all__ = ["Opinions", "Theme", "Themes", "add", "find_issues", "find_themes", "hide", "merge", "rename"]
