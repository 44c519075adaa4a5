# The keys that every control task takes.
gold: null # the key; it may cover only some of the items
submissions: null # a list or a folder of responses; each participant is named by its file
items: null # a table with a row per item: its input, its language and other fields. Participants get it
public: null # columns of task.items that participants get although they seem to give the answers away
group: null # the field of items that are not independent, such as the speaker
phase: null # the field of task.items that gives each item's phase: training, dry_run or test; else they are drawn
id: null # the items' id column in tables, if it is not `id` or `item`
answer: null # the column of answers, if it has no usual name
response: null # that column in the submissions, if it is another
encoding: null
sheet: null
