"""The names of the inbox's jobs. All but `POLL` are keyed by a note's id."""

POLL = "feishu_poll"
MESSAGE = "feishu_message"
# These two write notes as well. They queue apart, so that neither holds up a message that has just been sent.
BACKLOG = "feishu_backlog"
BUNDLE = "feishu_bundle"  # takes a call to read
DOWNLOAD = "feishu_download"
REACTION = "feishu_reaction"
DESCRIBE_IMAGES = "describe_images"

SAVING = (MESSAGE, BACKLOG, BUNDLE)
FOR_MESSAGES = (*SAVING, DOWNLOAD, REACTION)
