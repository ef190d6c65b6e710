"""The USV paper's records with both kinds of feature, in batched plain PyTorch.

It does the toolbox's work by the same method, a non-uniform FFT, but draws its own random numbers.
"""

import math

import numpy as np
import torch

from seastate_core.features.cross import PAIRS, Cross
from seastate_core.features.peaks import Peaks
from seastate_kernels import superposition

GRAVITY, WIDTH = 9.81, superposition.WIDTH
BETA = 0.975 * math.pi * WIDTH * (1 - 0.5 / 1.5)


def _uniform(ends, count, device):
    return ends[0] + (ends[1] - ends[0]) * torch.rand(count, 1, device=device)


def responses(hull, omega, omega_e, heading):
    """The closed form in deep water, on (record, motion, component)."""
    length, breadth, draught, period, damping = hull
    k, k_e = omega**2 / GRAVITY, omega_e**2 / GRAVITY
    smith = torch.exp(-k * draught)
    radiated = torch.sinc(k_e * breadth / math.tau) * torch.exp(-k_e * draught)
    b = breadth * radiated**2 * omega_e.abs() / GRAVITY
    force = torch.complex((1 - k * draught).expand_as(b), b * omega)
    section = smith * force / torch.complex(1 - 2 * k_e * draught, b * omega_e)
    x = k * length * torch.cos(heading) / 2
    j0 = torch.sinc(x / math.pi)
    j1_over_x = torch.where(x.abs() < 0.3, 1 / 3 - x**2 / 30, (j0 - torch.cos(x)) / x**2)
    ratio = omega_e * period / math.tau
    roll = -1j * k * torch.sin(heading) * smith * j0 / torch.complex(1 - ratio**2, 2 * damping * ratio)
    return torch.stack([section * j0, roll, 3j * section * k * torch.cos(heading) * j1_over_x], dim=1)


class Baseline:
    def __init__(self, source, device):
        self.sea, self.hull, self.device = source.sea, source.vessel.hull, device
        sea, self.peaks, cross = source.sea, Peaks.for_sea(source.sea), Cross.for_sea(source.sea)
        self.bins, factor = superposition.plan(sea.samples)
        time = np.arange(sea.samples)
        taper = 0.5 - 0.5 * np.cos(
            math.tau * np.minimum(np.minimum(time, sea.samples - time) / (cross.taper * sea.samples), 0.5)
        )
        edges, k = cross.edges * sea.samples / (math.tau * sea.rate) + 0.5, np.arange(sea.samples // 2 + 1)[:, None]
        bands = (np.minimum(k + 1, edges[1:]) - np.maximum(k, edges[:-1])).clip(0) / np.diff(edges)
        bands = bands[: int(edges[-1]) + 1] * 2 / (math.tau * sea.rate * np.sum(taper**2))
        noise = [[sea.sensor.heave_noise_m], *np.radians([[sea.sensor.roll_noise_deg], [sea.sensor.pitch_noise_deg]])]
        self.factor, self.taper, self.bands, self.noise, self.ramp = (
            torch.tensor(np.array(each), dtype=torch.float32, device=device)
            for each in (factor, taper, bands, noise, time - time.mean())
        )

    def waves(self, count):
        """Encounter frequencies (record, component) and complex motions (record, motion, component)."""
        sea, band = self.sea, self.sea.band
        hs, t1, heading, speed = (
            _uniform(ends, count, self.device) for ends in (sea.hs, sea.t1, sea.wave_heading, sea.speed)
        )
        omega, heading = torch.linspace(band.low, band.high, band.count, device=self.device), heading.deg2rad()
        peak = 0.7718 * math.tau / t1
        density = 5 / 16 * hs**2 * peak**4 * omega**-5 * torch.exp(-1.25 * (peak / omega) ** 4)
        height = torch.sqrt(2 * density * (band.high - band.low) / (band.count - 1))
        omega_e = omega.double() - omega.double() ** 2 / GRAVITY * speed * torch.cos(heading)
        amplitude = torch.polar(height, math.tau * torch.rand_like(height))
        return omega_e, amplitude[:, None] * responses(self.hull, omega, omega_e.float(), heading)

    def series(self, omega_e, motions):
        """Their sums, on (record, motion, time), without noise."""
        samples, count, middle = self.sea.samples, len(omega_e), self.sea.samples // 2
        cycles = omega_e / (math.tau * self.sea.rate)
        motions = motions * torch.exp(1j * math.tau * (cycles * middle).frac().float())[:, None]
        motions, position = torch.where(cycles[:, None] < 0, motions.conj(), motions), cycles.abs() * self.bins
        steps = torch.arange(1 - WIDTH // 2, 1 + WIDTH // 2, device=self.device)
        z = ((steps - position.frac().float()[..., None]) * (2 / WIDTH)).square().clamp(max=1)
        values = motions[..., None] * torch.exp(BETA * (torch.sqrt(1 - z) - 1))[:, None]
        places = position.long()[..., None] + steps
        values = torch.view_as_real(torch.where(places[:, None] < 0, values.conj(), values).reshape(count, 3, -1))
        half = torch.zeros(count, 3, self.bins // 2 + 1, 2, device=self.device)
        half.scatter_add_(2, places.abs().reshape(count, 1, -1, 1).expand_as(values), values)
        half[:, :, 0, 0] *= 2
        half[:, :, 0, 1] = 0
        whole = torch.fft.irfft(torch.view_as_complex(half), self.bins, norm="forward")
        return torch.cat([whole[..., -middle:], whole[..., : samples - middle]], dim=2) * self.factor

    def features(self, series):
        rate, tops, areas = self.sea.rate, [], []
        for motion, (length, step) in enumerate(self.peaks.segments):
            segments, window = series[:, motion].unfold(1, length, step), torch.hann_window(length, device=self.device)
            spectra = torch.fft.rfft((segments - segments.mean(dim=2, keepdim=True)) * window)
            density = spectra.abs().square().mean(dim=1) * (2 / (math.tau * rate * window.square().sum()))
            density[:, 0] /= 2
            density[:, -1] /= 2 - length % 2
            values, places = density.topk(self.peaks.ordinates)
            tops.append((values, places * (math.tau * rate / length)))
            areas.append(density.sum(dim=1) * (math.tau * rate / length))
        slope = (series @ self.ramp / self.ramp.square().sum())[..., None]
        flat = series - series.mean(dim=2, keepdim=True) - slope * self.ramp
        spectra = torch.fft.rfft(flat * self.taper)[..., : len(self.bands)]
        pairs = torch.stack([spectra[:, first] * spectra[:, second].conj() for first, second in PAIRS], dim=1)
        return {
            "peak_density": torch.stack([top[0] for top in tops], dim=1),
            "peak_omega": torch.stack([top[1] for top in tops], dim=1),
            "m0": torch.stack(areas, dim=1),
            "psd": spectra.abs().square() @ self.bands,
            "cospectrum": pairs.real @ self.bands,
            "quadspectrum": pairs.imag @ self.bands,
        }

    def __call__(self, records, batch):
        pieces = []
        for first in range(0, records, batch):
            series = self.series(*self.waves(min(batch, records - first)))
            pieces.append(self.features(series.addcmul_(torch.randn_like(series), self.noise)))
        return {name: torch.cat([piece[name] for piece in pieces]) for name in pieces[0]}
