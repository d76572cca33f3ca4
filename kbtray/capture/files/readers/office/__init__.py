"""This package reads Word, PowerPoint and spreadsheet files. Documents and slides go by way of HTML."""
