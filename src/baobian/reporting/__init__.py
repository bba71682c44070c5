"""The analyst's report, in four stages. Each hands the next a plain value.

    export = read_export(tables, options, labels)    # read: the only stage that opens the user's files
    rows = annotate(export, analyzer)                # annotate: the only stage that touches a model
    summary = aggregate(rows, by="product")          # aggregate: pure, and quick enough to run on every click
    Report(summary, model).save("report.html")       # render

`Export` and `Annotated` are immutable tables, with an array for each column. `Annotated` can be stored (`storage`),
corrected (`corrected`), filtered (`take`, with a mask from `selection`) and aggregated again without the model.
"""
