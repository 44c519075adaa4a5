# People's judgements: tables with an item, a rater and a column per criterion. Each criterion is a measure.
defaults:
  - /ratings_settings@_here_
  - /shared/task@_here_
  - _self_

_target_: dialexp.campaign.Ratings
scale: [1, 5] # the lowest and the highest rating
criteria: null # their columns; null takes all that hold numbers
lower_is_better: null # criteria such as effort
system: null # the column that names the system, if it has no usual name; or `file`
rater: null # likewise, the person
standardise: null # by rater, as NAME_z; null does so if the systems had different raters
same_items: null # true gives an item that a system has no rating for the worst one
