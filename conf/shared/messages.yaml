# The keys for lists of messages.
messages: null # the dotted name of a record's messages, if it is no usual one
role: null # that of a message's speaker
text: null # that of its words
user_labels: null # the speakers who are the user, if not user, caller, customer or human
