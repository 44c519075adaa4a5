# The samples that lm-evaluation-harness writes with --log_samples.
defaults:
  - /file_settings@_here_
  - /shared/guessed@_here_
  - _self_

_target_: dialexp.readers.Rows
question: [arguments.gen_args_0.arg_0, doc.question, doc.problem, doc.query, doc_id]
answer: resps
expected: target
include: [] # so that no other field is a feature
