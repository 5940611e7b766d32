"""Recognise account details, so that they can be reported, replaced or kept out of messages."""

import json
import re
from functools import lru_cache

# Matched against a field's name in lower case, without separators.
ACCOUNT_FIELD = re.compile(
    r"puuid|summoner(id|name|level)|riotid|accountid|accountname|tagline|profileicon"
    r"|^(playername|username|userid|nickname|openid|email|emailaddress|phone|phonenumber|qq|wechat|apikey)$"
)
# A Riot API key, an encrypted Riot id, an e-mail address, or a Riot ID (name#tag). Polars runs it too.
ACCOUNT_VALUE = (
    r"RGAPI-[\w-]+|^[A-Za-z0-9_-]{78}$|[\w.+-]{1,64}@[\w-]{1,63}\.[A-Za-z]{2,}|^[^#]{2,15}[^#\s]#[^\W_]{3,5}$"
)
REDACTED = "[redacted]"


@lru_cache(maxsize=4096)
def is_account_field(name: str) -> bool:
    return ACCOUNT_FIELD.search(re.sub(r"[\W_]", "", name.lower())) is not None


def redacted(text: str) -> str:
    return REDACTED if re.search(ACCOUNT_VALUE, text[:500]) else text


def shown(value: object, field: str = "") -> str:
    """A value as a message may quote it: short, on one line, and never an account."""
    if is_account_field(field):
        return REDACTED
    if isinstance(value, dict):
        return "an object"
    if isinstance(value, list):
        return f"a list of {len(value)}"
    if isinstance(value, str):
        # An unbroken run of 40 characters is some kind of token, whoever issued it.
        if re.search(ACCOUNT_VALUE + r"|[A-Za-z0-9_-]{40}", value[:200]):
            return REDACTED
        return repr(value if len(value) <= 60 else value[:57] + "...")
    return json.dumps(value, default=str)[:60]
