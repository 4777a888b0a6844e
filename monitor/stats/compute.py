"""Use `Model.ln_bf10s`."""

from monitor.stats.model import Model

ln_bf10 = Model.ln_bf10s
