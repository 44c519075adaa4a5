"""One module per control task: its formats, measures, trivial responses and kinds of damage."""
