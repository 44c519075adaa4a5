# @package _global_
# The paper's experiment, with its features, λ grid and tests, on the three simulated sets.
defaults:
  - override /features: paper
  - override /lambdas: paper
  - override /significance: paper
  - _self_

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: setA,setB,setC
      selector: jedi,serena,same_task,majority
