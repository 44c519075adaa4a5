_target_: sklearn.feature_selection.SelectFromModel
max_features: 5
estimator: { _target_: sklearn.linear_model.ElasticNet, alpha: 0.2, l1_ratio: 0.5 }
