# Only what an agent did: its tools' messages, its ids, faults and actions, and the form and sentences of its replies.
defaults:
  - all
  - _self_

families:
  [dialogues, endings, tool_messages, result_fields, arguments, grounding, conduct, actions, shell, reply_forms,
   scoring, sentences, new_wording, phrases]
