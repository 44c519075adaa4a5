# The key has the texts. A response is a table with `id` and `logprob`: the sum, or a list with one per token.
defaults:
  - /language_model_settings@_here_
  - /shared/task@_here_
  - _self_

_target_: dialexp.campaign.LanguageModel
base: null # of the logarithms, such as 2 or 10; null is e, unless the column is named log2prob or log10prob
measures:
  perplexity: { _target_: dialexp.campaign.Perplexity }
