"""kbtray: save first, organise later."""
