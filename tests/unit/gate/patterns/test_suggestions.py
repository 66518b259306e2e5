"""Each log is written as its tool prints it. `>>` marks where the first epoch may be called over.

Training losses start with 1, and every other number that might be taken for one starts with 7.
"""

import re

import pytest

from knowngood.gate.patterns import Reader

LOGS = {
    "keras 2": """
        Epoch 1/2
          1/40 [..............................] - ETA: 12s - loss: 1.9000 - accuracy: 0.1000
         22/40 [===============>..............] - ETA: 0s - loss: 1.7000 - accuracy: 0.4000
      >>40/40 [==============================] - 1s 9ms/step - loss: 1.6000 - val_loss: 7.5000
        Epoch 2/2
        40/40 [==============================] - 0s 3ms/step - loss: 1.2000 - val_loss: 7.1000
    """,
    "keras 3, one epoch after a download": """
        11490434/11490434 ━━━━━━━━━━━━━━━━━━━━ 0s 0us/step
         1/40 ━━━━━━━━━━━━━━━━━━━━ 20s 500ms/step - accuracy: 0.1000 - loss: 1.9000
      >>40/40 ━━━━━━━━━━━━━━━━━━━━ 1s 4ms/step - accuracy: 0.5 - loss: 1.5000 - val_loss: 7.2000
    """,
    "keras, a line an epoch": """
        Epoch 1/1
      >>40/40 - 1s - loss: 1.6000 - val_loss: 7.5000 - 1s/epoch - 25ms/step
    """,
    "no counter at all, after a printed list": """
        heads: [7, 7]
      >>Training: loss = 1.90, acc = 0.1 | Val: loss = 7.90, acc = 0.2
        Training: loss = 1.80, acc = 0.2 | Val: loss = 7.80, acc = 0.3
    """,
    "two counters between the loss and its name": """
        loss in epoch 7 iteration 0: 1.38
        loss in epoch 7 iteration 1: 1.31
      >>loss in epoch 8 iteration 0: 1.22
        loss in epoch 8 iteration 1: 1.17
    """,
    "lightning": """
        Sanity Checking DataLoader 0: 100%|██████████| 2/2 [00:00<00:00, 90.1it/s]
        Epoch 0:   0%|          | 0/8 [00:00<?, ?it/s]
        Epoch 0:  50%|█████     | 4/8 [00:00<00:00, 50.2it/s, v_num=0, train_loss=1.900]
      >>Epoch 0: 100%|██████████| 8/8 [00:00<00:00, 51.0it/s, v_num=0, train_loss=1.700]
        Validation DataLoader 0: 100%|██████████| 2/2 [00:00<00:00, 99.0it/s]
        Epoch 0:   0%|          | 0/8 [00:00<?, ?it/s, v_num=0, train_loss=1.700, val_loss=7.10]
        Epoch 1:  50%|█████     | 4/8 [00:00<00:00, 1.2s/it, train_loss=1.400, val_loss=7.10]
    """,
    "hugging face": """
        Num Epochs = 2
          0%|          | 0/20 [00:00<?, ?it/s]
        {'loss': 1.9, 'grad_norm': 7.1, 'learning_rate': 4e-05, 'epoch': 4.5e-05}
        {'loss': 1.8, 'grad_norm': 7.1, 'learning_rate': 4e-05, 'epoch': 0.5}
      >>{'loss': 1.5, 'grad_norm': 7.2, 'learning_rate': 3e-05, 'epoch': 1.0}
        {'eval_loss': 7.4, 'eval_runtime': 0.1, 'epoch': 1.0}
    """,
    "fairseq": """
        10:00:00 | INFO | fairseq.trainer | begin training epoch 1
        10:00:09 | INFO | train_inner | epoch 001:  100 / 250 loss=1.9, nll_loss=7.1, loss_scale=7
        10:00:19 | INFO | train_inner | epoch 001:  200 / 250 loss=1.8, nll_loss=7.2, loss_scale=7
      >>10:00:25 | INFO | valid | epoch 001 | valid on 'valid' subset | loss 7.5 | ppl 7.1
      >>10:00:26 | INFO | fairseq_cli.train | end of epoch 1 (average epoch stats below)
      >>10:00:26 | INFO | train | epoch 001 | loss 1.85 | nll_loss 7.3 | num_updates 250
        10:00:26 | INFO | fairseq.trainer | begin training epoch 2
        10:00:29 | INFO | train_inner | epoch 002:   50 / 250 loss=1.5, nll_loss=7.1, loss_scale=7
    """,
    "json lines, told apart by a later field": """
        {"event": "config", "epochs": 2, "loss": "mse", "loss_weight": 7.5}
        {"epoch": 1, "step": 10, "loss": 1.9, "split": "train"}
        {"epoch": 1, "step": 20, "loss": 1.8, "split": "train"}
      >>{"epoch": 1, "loss": 7.7, "split": "val"}
        {"epoch": 2, "step": 30, "loss": 1.6, "split": "train"}
    """,
    "tqdm under a header": """
        Loading: 100%|██████████| 5/5 [00:00<00:00, 900it/s]
        Epoch 1
         50%|█████     | 5/10 [00:01<00:01,  4.9it/s, loss=1.9]
      >>100%|██████████| 10/10 [00:02<00:00,  4.9it/s, loss=1.7]
        Epoch 2
         50%|█████     | 5/10 [00:01<00:01,  4.9it/s, loss=1.4]
    """,
    "settings and a test set": """
        Namespace(epoch=10, loss=7.0, lr=0.1)
        loss: 7.5
        epoch: 10
        Train Epoch: 1 [0/600 (0%)]\tLoss: 1.900000
        Train Epoch: 1 [320/600 (53%)]\tLoss: 1.700000
      >>Test set: Average loss: 7.1000, Accuracy: 90/100 (90%)
        Train Epoch: 2 [0/600 (0%)]\tLoss: 1.300000
    """,
    "two phases under a header": """
        Epoch 0/24
        ----------
      >>train Loss: 1.6000 Acc: 0.7000
        val Loss: 7.2000 Acc: 0.9000
        Epoch 1/24
        train Loss: 1.4000 Acc: 0.8000
    """,
    "both losses on a line": """
        Starting epoch 1
      >>Mon Jan 31 23:59:59 epoch 1 | train: loss 1.5e-01 | val: loss 7.5 | best loss 7.5
        Starting epoch 2
        Tue Feb  1 00:00:04 epoch 2 | train: loss 1.2e-01 | val: loss 7.4 | best loss 7.4
    """,
    "a summary after steps with no epoch": """
        step 10 loss 1.9
        step 20 loss 1.8
      >>Epoch 1 finished in 3.2 s
        step 30 loss 1.7
    """,
    "no epoch's end": """
        [1,  2000] loss: 1.900
        [1,  4000] loss: 1.800
      >>[2,  2000] loss: 1.500
    """,
    "no number": """
      >>Epoch loss: 1.5
        Epoch loss: 1.25
    """,
    "a tensor": """
      >>Epoch: 0001 loss_train: tensor(1.9000, grad_fn=<NllLossBackward>) loss_val: 7.9000
        Epoch: 0002 loss_train: tensor(1.8000, grad_fn=<NllLossBackward>) loss_val: 7.8000
    """,
    "steps, evaluated from step 0": """
        step 0: train loss 7.2000, val loss 7.2100
        iter 0: loss 1.9000, time 900.00ms
        iter 10: loss 1.8000, time 20.00ms
        iter 20: loss 1.7000, time 20.00ms
      >>step 25: train loss 7.1000, val loss 7.1100
      >>saving checkpoint to out
        iter 30: loss 1.6000, time 20.00ms
    """,
    "steps alone": """
        Average loss at step 0: 1.9
        Average loss at step 50: 1.8
      >>Average loss at step 100: 1.7
        Average loss at step 150: 1.6
    """,
    "a table": """
        epoch     train_loss  valid_loss  accuracy  time
      >>0         1.900000    7.500000    0.810000  00:12
        1         1.400000    7.300000    0.880000  00:12
    """,
}


def suggest(lines):
    reader = Reader()
    for line in lines:
        reader.read(line)
    return reader.suggest()


@pytest.mark.parametrize("name", LOGS)
def test_the_patterns_find_the_epochs_end_and_the_training_loss(name):
    marked = LOGS[name].strip("\n").splitlines()
    lines = [line[8:] for line in marked]
    found = suggest(lines)
    first = next(n for n, line in enumerate(lines) if re.search(found.epoch_done, line))
    assert marked[first].startswith("      >>"), found
    losses = [float(number) for line in lines for number in re.findall(found.loss, line)]
    assert losses, found
    assert all(0.1 < loss < 2 for loss in losses), found


def test_a_log_that_stops_inside_its_first_epoch_gets_no_epoch_done():
    found = suggest(["Epoch 1/5", *(f"Epoch 1 [{n}/900] loss {1 / n:.4f}" for n in range(1, 99))])
    assert found.epoch_done is None
    assert re.search(found.loss, "Epoch 1 [5/900] loss nan")[1] == "nan"


def test_validation_losses_and_settings_alone_are_no_training_loss():
    found = suggest(["loss: 0.5", "epoch 1 val_loss 0.71", "epoch 2 val_loss 0.62"])
    assert found.loss is None
    assert re.search(found.epoch_done, "epoch 1 val_loss 0.71")


def test_a_long_epoch_is_thinned_and_still_ends():
    bar = "Epoch {}: {}/9000 [00:01<00:01, loss={:.4f}]"
    lines = [bar.format(epoch, n, 1 / n) for epoch in (1, 2) for n in range(1, 9001)]
    found = suggest(lines)
    assert next(filter(re.compile(found.epoch_done).search, lines)) == lines[8999]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["out/config.json", "out/train.log", "out/model-3.h5"], "out/model-*.h5"),
        (["runs/2024-05-01_10-00/best.pt", "runs/2024-05-01_10-00/last.pt"], "runs/*/last.pt"),
        (["data/processed/train.pt", "net.npz"], "net.npz"),
        (["tb/events.out.tfevents.17.host", "plot.png"], None),
    ],
)
def test_the_output_is_the_model(written, expected):
    reader = Reader()
    reader.read("epoch 1 loss 0.5")
    for path in written:
        reader.wrote(path, 100)
    assert reader.suggest(saw_files=True).outputs == ((expected,) if expected else ())


def test_a_saved_log_gives_the_output_that_it_names():
    found = suggest(["epoch 1 loss 0.5", "Saving model checkpoint to ./out/checkpoint-500"])
    assert found.outputs == ("out/checkpoint-*",)


def test_a_loop_that_only_counts_steps_is_known_for_one():
    reader = Reader()
    for step in range(0, 900, 10):
        reader.read(f"iter {step}: train loss 1.{step}")
    found = reader.suggest()
    assert (found.is_a_step, found.is_sure) == (True, False)
