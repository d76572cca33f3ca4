"""The names of the inbox's jobs. All but `POLL` are keyed by a note's id."""

POLL = "feishu_poll"
MESSAGE = "feishu_message"
BUNDLE = "feishu_bundle"  # a message that takes a call to read, and must not hold up the others
DOWNLOAD = "feishu_download"
REACTION = "feishu_reaction"
DESCRIBE_IMAGES = "describe_images"

SAVING = (MESSAGE, BUNDLE)
CALLING = (BUNDLE, DOWNLOAD, REACTION)
