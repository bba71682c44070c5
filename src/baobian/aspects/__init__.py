"""What a text says of each thing that it mentions: find the mentions, cut out the words that judge them, score those.

    aspect_set = choose_aspects(texts, named)   # `named`: None, a built-in set's name, or a TOML file
    aspect_set.keys                             # ("price", "service", ...), in a fixed order
    aspect_set.name("price", "zh")              # 价格; the languages are "en" and "zh"
    aspect_set.sources, aspect_set.discovered   # the sets that it was made from; the keys found in the texts

    for aspects in find_aspects(texts, aspect_set, analyzer.predict_many):   # a list for each text, in reading order
        verdicts(aspects)                       # one Aspect for each key, where a text judges it more than once

`choose_aspects` reads any iterable once, keeps a sample, and logs its choice. `find_aspects` makes one call to
`predict_many`, with each distinct passage once; give it a few thousand texts at a time.
"""

from baobian.aspects.choice import choose_aspects
from baobian.aspects.judging import Aspect, find_aspects, verdicts
from baobian.aspects.sets import AspectSet, load_set

__all__ = ["Aspect", "AspectSet", "choose_aspects", "find_aspects", "load_set", "verdicts"]
