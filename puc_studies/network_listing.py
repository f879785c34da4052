import torch
from torch import nn

from puc_lib.risks import puc_risk


def new_network(n_columns, rate=0.01, decay=1e-4):
    layers = [nn.Linear(n_columns, 64), nn.ReLU(), nn.Linear(64, 1)]
    g = nn.Sequential(*layers)
    return g, torch.optim.Adam(g.parameters(), rate, weight_decay=decay)


def train_one_epoch(g, optimiser, P, U, w_P, w_U, prior):
    P = torch.as_tensor(P, dtype=torch.float32)
    U = torch.as_tensor(U, dtype=torch.float32)
    # Every minibatch needs rows of both samples: a tenth of each.
    batches_P = torch.randperm(len(P)).tensor_split(10)
    batches_U = torch.randperm(len(U)).tensor_split(10)
    options = {"loss": "sigmoid", "non_negative": True}
    for p, u in zip(batches_P, batches_U, strict=True):
        risk = puc_risk(g(P[p]), g(U[u]), prior, w_P[p], w_U[u], **options)
        optimiser.zero_grad()
        risk.backward()
        optimiser.step()
