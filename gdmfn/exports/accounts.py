"""Leaving the names of accounts out of a text."""

import re

_PLATFORMS = (
    "bsky|facebook|fb|fxtwitter|gab|gettr|instagram|linkedin|medium|nitter|odysee|pinterest|"
    "reddit|rumble|snapchat|t|telegram|threads|tiktok|truthsocial|tumblr|twitch|twitter|vk|"
    "vxtwitter|weibo|x|youtube"
)
_SITE = rf"(?<![a-z0-9])((?:{_PLATFORMS})\.(?:com|net|app|me|cn|tv))"
# In order. What is cut from an address leaves "…", which marks it as one that no longer opens.
_REPLACEMENTS = {
    r"\b(?:(?:fx|vx)?twitter|x)\.com/(?:i/web|\w+)/status(?:es)?/": "x.com/i/status/",
    rf"{_SITE}/(?!i/status/|watch\?v=)\S+": r"\1/…",
    r"/[@＠]\S+": "/…",
    r"[a-z0-9._+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)+": "[address]",
    r"[@＠][\w.-]*\w": "@account",
    r"(?<![a-z0-9])u/[\w-]+": "u/account",
}


def without_accounts(text: str) -> str:
    """Handles, and addresses that name an account. A tweet's link is kept in a form without one."""
    for pattern, replacement in _REPLACEMENTS.items():
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return text
