# The keys that every dataset in files takes.
defaults:
  - dataset@_here_
  - _self_

path: null # a file, folder, archive or glob, or a list; of two without a system field, the first is the baseline
records: null # the dotted name of the list of records in a JSON document, such as results.rows
include: null # more fields to use as features, for formats other than table and turns
join: null # a table with more fields per dialogue: outcomes, the system, or features
join_id: null # that table's id column, if it has no usual name
encoding: null # such as cp1251, if the guess is wrong
sheet: null # the sheet of a workbook, if not the first with data
skip_broken: false # skip and count broken records instead of stopping
