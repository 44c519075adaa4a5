_target_: sklearn.feature_selection.SelectKBest
k: 5
