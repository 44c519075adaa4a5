# The keys that every dataset takes.
system: system # the column or dotted field that names the version
baseline: null # its value, or list of values, on each side; null takes the order from the paths, the names or the times
alternate: null
time: null # the field with each dialogue's time, or none; null takes one that holds dates
split_at: null # instead of `system`: before and after this moment, or `median`
where: null # keep only these dialogues, such as {language: en}
outcome: success # a field or a list of them, binary or numeric; also turns, duration, tool_calls or a feature that you define
success_labels: null # the labels that mean success, if they are not yes/true/pass/success/1
failure_labels: null # those that mean failure; all others then count as missing
lower_is_better: null # the outcomes for which less is better, such as [cost]; once it is set, even to [], more is better for all others
id: null # the field that identifies a dialogue, if it has no usual name
task: null # the field that names the same task on both sides, or none; null looks for one
group: null # the caller or anything else that several dialogues share, or none; null looks for one
question: null # the fields that make a table's row a dialogue of one turn; null looks for the usual names, and none turns it off
answer: null
expected: null # the field with the reference answer; null looks for the usual names, and none turns it off
segments: null # fields that are fixed before a dialogue begins, such as [language]; null takes those that seem so
missing: skip # or fail: what a dialogue without an outcome counts as
allocation: null # the share of an experiment's traffic that the alternate was meant to get
comparable: false # true compares the sides even if their scales or judges seem to differ
writes: null # the tools that change something, such as [book, "cancel_*"]; null guesses from their names
exclude: null # fields or feature patterns to leave out, such as [rating, "word:*"]
sample: null # draw this many dialogues, half from each side
seed: ${seed}
timezone: UTC # for hours and weekends, and for times that name no zone
date_order: null # dmy or mdy, for dates like 03/04/2026
decimal: null # point or comma, for numbers like 1,234
