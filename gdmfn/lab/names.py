"""What a link to the lab can name in place of a run's id, in any workspace. Quick to import."""

DEMO, GENERATED, TWITTER15 = NAMES = "demo", "generated", "twitter15"
