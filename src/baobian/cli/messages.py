"""Errors and notices as the command line words them: a parameter is named by its flag."""

import logging
import re
import shlex

from baobian.errors import BaobianError, Parameter

_FLAGS = {"output": "-o", "from_": "--from", "settings": "--set"}  # those not named as their parameter is


def as_flag(part: object) -> object:
    if not isinstance(part, Parameter):
        return part
    flag = _FLAGS.get(part.name) or "--" + "no-" * (part.value is False) + part.name.replace("_", "-")
    if isinstance(part.value, dict):
        return " ".join(f"{flag} " + _typed(f"{key}={value}") for key, value in part.value.items())
    return flag if part.value is None or isinstance(part.value, bool) else f"{flag} {_typed(str(part.value))}"


def _typed(value: str) -> str:
    """Quoted where a shell needs it. `shlex.quote` alone would also quote Chinese."""
    return value if re.fullmatch(r"[\w=.,:/+-]+", value) else shlex.quote(value)


def error_message(error: BaobianError) -> str:
    return "Error: " + "".join(str(as_flag(part)) for part in error.args)


class NoticeFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        if isinstance(record.args, tuple) and record.args:
            return str(record.msg) % tuple(map(as_flag, record.args))
        return record.getMessage()
