# The keys for a row per utterance.
user_labels: null # the speakers who are the user, if not user, caller, customer or human
system_first: null # whether a turn is a prompt and its answer; null asks who opens most dialogues
columns: # your column for each of ours, where its name is not a usual one
  speaker: null
  text: null
  start: null # seconds or a date
  end: null
  state: null
  order: null # a number that orders a dialogue's rows; else the start, else the file's order
  tool: null # the name of the tool that a row calls
  arguments: null # those of that call
  parse_errors: null
  unrecognized_words: null
  reprompts: null
  failed_prompts: null
  barge_ins: null
  asr_confidence: null
  slu_confidence: null
  power_mean: null
  power_max: null
  power_sd: null
  tool_errors: null
  repeated_calls: null
  malformed_arguments: null
  latency: null
  input_tokens: null
  output_tokens: null
  cost: null
