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
same_items: null # whether an item that a system lacks gets the worst rating; null says so unless no item is shared
