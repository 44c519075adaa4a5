"""The paper's β*: the weights of the chosen features, fitted again with the ℓ2 penalty."""

from dialexp.arrays import Floats, Ints
from dialexp.selection.selectors import Model, Selector, Training, models_of


def headline_model(selector: Selector, training: Training, task: int, seed: int) -> Model:
    """Of the selector's models for this task, the one nearest the target size."""
    models = models_of(selector, training, task)
    return models[training.grid.headline([len(model.columns) for model in models], [seed])]


def refitted(training: Training, columns: Ints, task: int) -> Floats:
    """Each column's weight per standard deviation: in log-odds, or in the units of a numeric task."""
    from dialexp.solver.ridge import ridge

    chosen = training.design.columns(columns)
    return ridge(chosen, training.Y[:, task], training.binary[task], training.grid.refit)[:-1]


def coefficients(selector: Selector, training: Training, tasks: list[str], seed: int) -> dict[str, dict[str, float]]:
    """By task, the weight of each feature that the selector chooses for it."""
    found = {}
    for task, name in enumerate(tasks):
        columns = headline_model(selector, training, task, seed).columns
        found[name] = dict(zip((training.names[j] for j in columns), refitted(training, columns, task), strict=True))
    return found
