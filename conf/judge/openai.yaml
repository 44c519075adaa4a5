# A language model that answers `ask` and `features.propose`, at any server with OpenAI's chat API.
defaults:
  - /judge_settings@_here_
  - _self_

_target_: dialexp.judge.Judge
base_url: ??? # such as http://127.0.0.1:8000/v1. Transcripts are sent there
model: ???
key_variable: OPENAI_API_KEY # the environment variable that holds the key, if the server needs one
options: { temperature: 0, max_tokens: 100 } # sent with each request; null leaves one out
columns: null # of a table, the text columns that it reads; needed if several differ within a task
max_requests: 2000 # a run that needs more stops before it sends any
max_characters: 12000 # of a transcript; a longer one loses its middle
concurrency: 8
timeout: 60 # seconds for each try
retries: 3
cache: null # the folder of the answers so far; null is dialexp/judge in the user's cache folder
