# A test run of DeepEval. The outcome is success; a metric's name gives its score.
defaults:
  - /file_settings@_here_
  - /shared/guessed@_here_
  - _self_

_target_: dialexp.readers.Rows
records: testCases
question: input
answer: actualOutput
include: [] # so that no other field is a feature
