import pytest

COMMANDS = ["predict", "score", "report", "explain", "train", "evaluate", "compare", "serve", "info"]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_switch_shows_no_type(baobian, command):
    outcome = baobian(command, "--help")
    assert "--help" in outcome.out
    assert "<bool>" not in outcome.out


@pytest.mark.parametrize("command", ["train", "compare"])
def test_a_required_option_is_enforced(baobian, command):
    outcome = baobian(command, "reviews.csv")
    assert outcome.status == 2
    assert "Missing option" in outcome.err
