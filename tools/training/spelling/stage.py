"""The pipeline stage that builds the fingerspelling word list and networks."""

import csv
from dataclasses import replace
from pathlib import Path

import torch

from signseek_engine.spelling.word_list import WordList, read_word_list
from signseek_engine.util.atomic_file import write_atomically, write_bytes_atomically
from signseek_resources import SPELLING_NETWORK_PATH, SPELLING_WORDS_PATH
from tools.training.lexicon_builder import LABELS_PATH
from tools.training.spelling.dataset import SpellingDataset, read_spelling_dataset
from tools.training.spelling.train import SpellingConfig, SpellingTrainer
from tools.training.spelling.word_list import write_word_list

_CHECKPOINT_INTERVAL_ROUNDS = 20


def train_spelling(data_directory: Path, work_directory: Path) -> None:
    """Write SPELLING_WORDS_PATH and SPELLING_NETWORK_PATH, resuming from any checkpoint.

    Three networks go to `work_directory / "spelling"`, each of which continues from the previous
    one on more data: `validation.npz` to choose settings, `held-out.npz` to measure on the test
    data, and `all.npz` to release.
    """
    directory = work_directory / "spelling"
    directory.mkdir(parents=True, exist_ok=True)
    with LABELS_PATH.open(newline="", encoding="utf-8") as file:
        glosses = [row["gloss"] for row in csv.DictReader(file, delimiter="\t")]
    write_word_list(SPELLING_WORDS_PATH, glosses)
    word_list = read_word_list()
    dataset = read_spelling_dataset(data_directory)
    config = SpellingConfig()
    training_dataset = dataset.exclude_test_data()
    validation_path, held_out_path, release_path = (
        directory / f"{name}.npz" for name in ("validation", "held-out", "all")
    )
    held_out_config = replace(config, learning_rate=0.7 * config.learning_rate, seed=1)
    release_config = replace(
        config, round_count=config.round_count // 2, learning_rate=config.learning_rate / 2, seed=2
    )
    _train_network(
        training_dataset.exclude_validation_signers(), word_list, config, validation_path
    )
    _train_network(training_dataset, word_list, held_out_config, held_out_path, validation_path)
    _train_network(dataset, word_list, release_config, release_path, held_out_path)
    write_bytes_atomically(SPELLING_NETWORK_PATH, release_path.read_bytes(), overwrite=True)


def _train_network(
    dataset: SpellingDataset,
    word_list: WordList,
    config: SpellingConfig,
    output_path: Path,
    initial_weights_path: Path | None = None,
) -> None:
    if output_path.exists():
        return
    trainer = SpellingTrainer(dataset, word_list, config)
    checkpoint_path = output_path.with_suffix(".checkpoint")
    first_round = 0
    if checkpoint_path.exists():
        first_round, state = torch.load(checkpoint_path)
        trainer.model.load_state_dict(state)
        torch.manual_seed(first_round)
    elif initial_weights_path:
        trainer.model.load_weights(initial_weights_path)
        trainer.label_real_data()
    for round_index in range(first_round, config.round_count):
        loss = trainer.train_round(round_index / config.round_count)
        if (round_index + 1) % _CHECKPOINT_INTERVAL_ROUNDS == 0:
            print(f"spelling {output_path.stem}: round {round_index + 1}, loss {loss:.2f}")
            # The optimisers' momentum is not saved: it recovers within 20 steps.
            with write_atomically(checkpoint_path, overwrite=True) as temporary_path:
                torch.save((round_index + 1, trainer.model.state_dict()), temporary_path)
    trainer.save_averaged_weights(output_path)
    checkpoint_path.unlink(missing_ok=True)
