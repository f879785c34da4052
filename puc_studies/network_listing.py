import torch
from torch import Tensor, nn
from torch.optim import Adam

from puc_lib.risks import puc_risk


def new_network(n_columns: int) -> nn.Module:
    hidden = nn.Linear(n_columns, 64)
    return nn.Sequential(hidden, nn.ReLU(), nn.Linear(64, 1))


def train_one_epoch(
    g: nn.Module,
    adam: Adam,
    P: tuple[Tensor, Tensor],  # the positives, and their weights
    U: tuple[Tensor, Tensor],  # the unlabelled rows, and theirs
    prior: float,
) -> None:
    (X_P, w_P), (X_U, w_U) = P, U
    # Every minibatch needs rows of both samples: a tenth of each.
    batches_P = torch.randperm(len(X_P)).tensor_split(10)
    batches_U = torch.randperm(len(X_U)).tensor_split(10)
    for p, u in zip(batches_P, batches_U, strict=True):
        terms = g(X_P[p]), g(X_U[u]), prior, w_P[p], w_U[u]
        risk = puc_risk(*terms, loss="sigmoid", non_negative=True)
        adam.zero_grad()
        risk.backward()
        adam.step()
