"""The oracle: the paper's method with one plain solve at each grid point.

It takes the library's random choices (folds and centres) and none of its arithmetic. Each H is
formed once a fold, so that the comparison of speed is with a fair plain implementation.
"""

import numpy as np
from scipy.spatial.distance import cdist


def last_minimum(scores):
    close = scores <= scores.min() + 1e-9 * max(1, abs(scores.min()))
    return np.unravel_index(np.flatnonzero(close)[-1], scores.shape)


class PlainSolver:
    def __init__(self, space, clip="outputs"):
        self.grid, self.rows, self.clip = space.grid, space.samples, clip
        self.train = {name: share > 0 for name, share in space.train.items()}
        self.held = {name: share > 0 for name, share in space.held.items()}
        self.squared = {k: cdist(x, space.centres, "sqeuclidean") for k, x in self.rows.items()}
        pooled = np.concatenate([self.squared["source"], self.squared["target"]])
        self.bandwidths = np.sqrt(np.median(pooled[pooled > 0])) * np.array(self.grid.bandwidths)

    def features(self, bandwidth):
        if bandwidth is None:
            return {k: np.column_stack([x, np.ones(len(x))]) for k, x in self.rows.items()}
        return {k: np.exp(-np.minimum(d / bandwidth**2 / 2, 100)) for k, d in self.squared.items()}

    def ratio(self, alpha):
        """RuLSIF's CV scores, and its weights at every sample."""

        def system(source, target):
            H = (1 - alpha) * (source.T @ source) / len(source)
            return H + alpha * (target.T @ target) / len(target), target.mean(axis=0)

        scores = np.zeros((len(self.bandwidths), len(self.grid.ridges)))
        for i, bandwidth in enumerate(self.bandwidths):
            phi = self.features(bandwidth)
            eye = np.eye(phi["source"].shape[1])
            for fold in range(self.grid.n_folds):
                H, h = system(*(phi[k][self.train[k][fold]] for k in ("source", "target")))
                source, target = (phi[k][self.held[k][fold]] for k in ("source", "target"))
                for j, ridge in enumerate(self.grid.ridges):
                    theta = np.linalg.solve(H + ridge * eye, h)
                    if self.clip == "coefficients":
                        theta[theta < 0] = 0
                    s, t = np.maximum(source @ theta, 0), np.maximum(target @ theta, 0)
                    square = (1 - alpha) * np.mean(s**2) + alpha * np.mean(t**2)
                    scores[i, j] += (square / 2 - t.mean()) / self.grid.n_folds
        i, j = last_minimum(scores)
        phi = self.features(self.bandwidths[i])
        H, h = system(phi["source"], phi["target"])
        theta = np.linalg.solve(H + self.grid.ridges[j] * eye, h)
        return scores, {k: np.maximum(x @ theta, 0) for k, x in phi.items()}

    def puc(self, prior, linear=False):
        """IWCV's scores, the chosen (alpha, bandwidth, ridge), and the coefficients."""
        weights = {alpha: self.ratio(alpha)[1] for alpha in {0.0, *self.grid.alphas}}
        bandwidths = [None] if linear else self.bandwidths

        def system(phi, w, p, u):
            P, U = phi["positives"][p], phi["source"][u]
            q = prior * w["positives"][p] @ P / len(P)
            h = w["source"][u] @ U / len(U)
            return (U.T * w["source"][u]) @ U / len(U), 2 * q - h

        scores = np.zeros((len(self.grid.alphas), len(bandwidths), len(self.grid.ridges)))
        for i, bandwidth in enumerate(bandwidths):
            phi = self.features(bandwidth)
            penalty = np.eye(phi["source"].shape[1])
            penalty[-1, -1] = not linear
            for fold in range(self.grid.n_folds):
                p, u = self.held["positives"][fold], self.held["source"][fold]
                P, U = phi["positives"][p], phi["source"][u]
                w_P, w_U = weights[0]["positives"][p], weights[0]["source"][u]
                train = self.train["positives"][fold], self.train["source"][fold]
                for a, alpha in enumerate(self.grid.alphas):
                    H, r = system(phi, weights[alpha], *train)
                    for j, ridge in enumerate(self.grid.ridges):
                        beta = np.linalg.solve(H + ridge * penalty, r)
                        g_P, g_U = P @ beta, U @ beta
                        alarms = np.mean(w_U * (g_U >= 0)) - prior * np.mean(w_P * (g_P >= 0))
                        risk = prior * np.mean(w_P * (g_P <= 0)) + max(0, alarms)
                        scores[a, i, j] += risk / self.grid.n_folds
        a, i, j = last_minimum(scores)
        choice = self.grid.alphas[a], bandwidths[i], self.grid.ridges[j]
        H, r = system(self.features(choice[1]), weights[choice[0]], slice(None), slice(None))
        return scores, choice, np.linalg.solve(H + choice[2] * penalty, r)
