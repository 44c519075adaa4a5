# The keys that every λ grid takes.
target_size: 5 # the headline model is the one with the number of features nearest to this
max_features: 15 # larger models do not count
refit: 1.0 # λc, the ℓ2 penalty with which every selection is fitted again
