"""Where a run stands in its recipe's phases."""

from navassist_models.training.recipe import Phase, Recipe

WARM_UP_STEPS = 100


class Schedule:
    """Progress runs from 0 to 1. It follows the steps, or the clock when a time cap would be reached first."""

    def __init__(self, recipe: Recipe, photos: int) -> None:
        self._recipe = recipe
        self._photos = photos
        self._lengths = [
            phase.steps or max(1, round((phase.epochs or 0) * photos / phase.batch)) for phase in recipe.phases
        ]
        self.steps = sum(self._lengths)

    def progress(self, step: int, elapsed_s: float) -> float:
        # The clock is left out of the first tenth, so that a slow first step cannot change a run that fits its cap.
        by_clock = (elapsed_s / (60 * self._recipe.minutes) - 0.1) / 0.9 if self._recipe.minutes else 0
        return min(1, max(step / self.steps, by_clock))

    def at(self, step: int, progress: float) -> tuple[Phase, float]:
        """The phase, and the learning rate."""
        position = progress * self.steps
        epochs = 0.0
        for phase, length in zip(self._recipe.phases, self._lengths, strict=True):
            epochs += min(position, length) * phase.batch / self._photos
            if position < length - 1e-6:
                break
            position -= length
        if decay := self._recipe.decay:
            return phase, phase.learning_rate * decay.factor ** (epochs // decay.every_epochs)
        warm_up = min(1, (step + 1) / min(WARM_UP_STEPS, self.steps / 10))
        return phase, phase.learning_rate * warm_up * (1 - progress)
