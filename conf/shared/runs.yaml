# Where runs go, and what Hydra itself does there.
objective: null # the number in results.json that a sweeper optimises, such as selection.accuracy.success
hydra:
  run:
    dir: outputs/${now:%Y-%m-%d_%H-%M-%S_%f} # microseconds keep runs that start together apart
  sweep:
    dir: outputs/${now:%Y-%m-%d_%H-%M-%S_%f}
    subdir: ${hydra.job.num}
  job:
    name: dialexp
    chdir: false
