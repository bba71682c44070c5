"""`baobian app`: the report, live in a browser, with projects that are kept on this machine.

    files, repeats    an uploaded file -> the user's choice of columns -> an `Export` of the rows that are new
    jobs              annotates those in the background
    project           stores the annotated rows, and beside them the log of `edits`
    workspace         replays the log over the rows
    queue, teaching   ask about doubtful reviews -> a probe on their stored vectors, which is one more edit
    view              an address -> a selection of those rows -> the report's `Summary`

`routes` and `templates` show each step, inside the report's own templates. Only `jobs` runs a model on reviews.
"""
