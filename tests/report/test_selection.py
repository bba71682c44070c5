import pytest


def negative(figures):
    return figures["negative"]["count"], figures["negative"]["total"]


def standings(done):
    return {each["aspect"]: each["standing"] for each in done.figures["against"]["complaints"]}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--since 2026-05-02", (60, 120)),
        ("--since 2026年5月 --until 2026-05", (30, 60)),
        ("--until 2026", (100, 360)),
        ("--until 2026-01-02", (1, 3)),
        ("--where Product=KETTLE", (72, 120)),
        ("--where product=lamp --where product=towel --since 2026-06", (14, 40)),
        ("--where product=kettle --where stars=2", (54, 54)),
    ],
)
def test_filters(report, shop, options, expected):
    assert negative(report(shop, *options.split()).figures) == expected


def test_a_filter_that_leaves_no_row_is_named(refusal, shop, table):
    assert "--since 2027-01-01 leaves no row.\nThe dates run from 2026-01-02" in refusal(shop, "--since", "2027")
    message = refusal(shop, "--since", "2026-06", "--where", "product=sofa")
    assert '--where product=sofa leaves none of the 60 rows that remain.\nThe column holds "kettle"' in message
    assert "--against product=sofa leaves no row" in refusal(shop, "--against", "product=sofa")
    assert "--against previous leaves no row" in refusal(shop, "--against", "previous", "--since", "2026-01")
    assert "takes every row" in refusal(shop, "--where", "product=lamp", "--against", "product=lamp")
    assert "Give --where one of those" in refusal(shop, "--where", "colour=red")
    assert "--where product=kettle" in refusal(shop, "--where", "kettle")
    assert "--since cannot read" in refusal(shop, "--since", "soon")
    undated = table("text", ["good"], "undated.csv")
    assert "No dates were read" in refusal(undated, "--until", "2026")
    assert "needs dates" in refusal(undated, "--against", "previous")


def test_against_the_period_before(report, shop):
    done = report(shop, "--since", "2026-05", "--against", "previous")
    assert done.out.splitlines()[:3] == [
        "50% of the reviews are negative (60 of 120), and 50% are positive.",
        "It is worse than the period before (2 Mar 2026 to 26 Apr 2026): 50% negative (60 of 120), "
        "against 17% (20 of 120).",
        "New complaints, which are absent from the period before (2 Mar 2026 to 26 Apr 2026): "
        "Delivery (33% against 0%).",
    ]
    assert standings(done) == {"delivery": "new", "price": None}
    assert "steady" not in done.kinds


def test_with_no_start_the_latest_period_is_ours(report, shop):
    figures = report(shop, "--against", "previous").figures
    assert (figures["filter"]["since"], figures["against"]["first"]) == ("2026-06-01", "2026-05-02")
    assert (figures["rows"], figures["against"]["standing"]) == (60, None)


def test_a_stretch_of_days_is_compared_with_as_many(report, shop):
    against = report(shop, "--since", "2026-03-12", "--until", "2026-03-16", "--against", "previous").figures["against"]
    assert (against["first"], against["last"]) == ("2026-03-07", "2026-03-11")


def test_against_a_group(report, shop):
    rest = report(shop, "--against", "product=Kettle", "--by", "product")
    assert (negative(rest.figures), negative(rest.figures["against"]["counts"])) == ((28, 240), (72, 120))
    assert [group["name"] for group in rest.figures["groups"]] == ["lamp", "towel"]
    assert "Fewer complaints than “kettle”: Price (0% against 50%)." in rest.out
    one = report(shop, "--where", "Product=lamp", "--against", "product=kettle")
    assert (one.figures["rows"], one.figures["against"]["counts"]["rows"]) == (120, 120)


def test_a_rivals_reviews_are_in_the_comparison_alone(report, shop, table):
    rival = table("评论", ["快递太慢"] * 60 + ["很好"] * 40, "rival.csv")
    options = ("--by", "product", "--text", "text")
    alone = report(shop, *options).figures
    done = report(shop, *options, "--against", rival)
    assert standings(done) == {"delivery": "better", "price": "new"}
    assert done.figures["against"]["name"] == "rival.csv"
    assert "快递太慢" not in done.page
    assert done.figures | {"against": None, "findings": alone["findings"]} == alone
