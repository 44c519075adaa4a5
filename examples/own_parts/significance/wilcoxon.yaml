wilcoxon: { _target_: scipy.stats.wilcoxon, alternative: greater }
