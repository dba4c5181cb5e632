"""How often the gate accepts noise, and how often a planted gain of 10 points, over whole simulated trainings.

python benchmarks/gate.py [TRAININGS]
"""

import sys

import anyio

from adapters.report import Settings
from adapters.simulated import NoiseTeacher, World, blank_adapter, effect, simulated_tasks
from adapters.splits import Splits
from adapters.trainer import Trainer

# Method, its options, the share of rollouts decided by luck, and the size of the training and validation sets.
NOISE = [
    ("gsqd", {"rounds": "2"}, 1.0, 16, 100),
    ("continual", {}, 1.0, 8, 100),  # keeps everything, so every training reaches the gate
    ("skillopt", {"epochs": "6"}, 1.0, 8, 100),  # picks its best on validation
]
PLANTED = [
    ("gsqd", {"rounds": "1", "patches": "2"}, 0.0, 100, 100),
    ("gsqd", {"rounds": "1", "patches": "2"}, 0.2, 150, 300),
]


async def accepted(trainings, teacher, method, options, noise, train, validation):
    count = 0
    for seed in range(trainings):
        tasks = tuple(simulated_tasks(train + validation, seed=seed))
        trainer = Trainer(World(noise=noise).domain, teacher)
        splits = Splits(tasks[:train], tasks[train:])
        _, report = await trainer.train(blank_adapter(), splits, Settings(method, options, seed=seed))
        count += report.decision.accepted
    print(f"  {method:10} luck {noise:4.0%}, {train} training and {validation} validation tasks: {count}/{trainings}")


async def main(trainings):
    print("Noise accepted (target: at most 5%)")
    for case in NOISE:
        await accepted(trainings, NoiseTeacher(), *case)
    print("A planted +10 points accepted (target: at least 80%)")
    for case in PLANTED:
        await accepted(trainings, NoiseTeacher(effect("planted", 0.1)), *case)


if __name__ == "__main__":
    anyio.run(main, int(sys.argv[1]) if sys.argv[1:] else 200)
