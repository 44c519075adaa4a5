# DSTC2 or DSTC3, as official folders or archives. A call's system is its condition, such as S1A0.
# The outcomes are `success` and `questionnaire` (1, strongly disagree, to 6, strongly agree).
defaults:
  - /dstc_settings@_here_
  - /shared/files@_here_
  - _self_

_target_: dialexp.readers.Dstc
group: caller-id
