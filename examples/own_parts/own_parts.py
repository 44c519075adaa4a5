"""A dataset and a selector that live outside the package. The help desk is simulated."""

import numpy as np
import pandas as pd

import dialexp


def helpdesk(size):
    rng = np.random.default_rng(0)
    version = rng.choice(["v1", "v2"], size)
    wait = rng.gamma(4, np.where(version == "v2", 2.0, 1.0))
    solved = rng.logistic(size=size) < 3 - 0.4 * wait
    tickets = pd.DataFrame({"version": version, "wait": wait, "agents": rng.poisson(3, size), "solved": solved})
    return dialexp.make_corpus(tickets, system="version", outcome="solved", simulated=True)


class Correlation:
    """The features that correlate most with the task, one more at each step."""

    def __init__(self, most):
        self.most = most

    def select(self, training, task):
        ranking = np.argsort(-abs(training.X.T @ training.Y[:, task]))
        return [ranking[:size] for size in range(1, self.most + 1)]
