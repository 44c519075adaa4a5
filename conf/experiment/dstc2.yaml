# @package _global_
# The paper's experiment on real calls; needs dataset.path. The paper's fixed λ grid is too small for this many.
defaults:
  - override /dataset: dstc2_acoustic
  - override /features: paper
  - override /significance: paper
  - _self_

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: dstc2_acoustic,dstc2_manager,dstc2_control
      selector: jedi,serena,same_task,majority
