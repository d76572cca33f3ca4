"""This package turns the messages that are sent to a group, or to the bot, into notes.

The `poller` gets messages from the long `connection` or from a chat's `history`. `arrivals` queues a job for each,
`fetching` asks for what Feishu has left out, `notes` writes the note, and `downloads` fetches its files.
With replies on, `confirmations` says what was saved, and `answers` answers the user's `questions`.
"""
