"""Design analysis, forecasts, and priors from earlier work. Pure: no files and no record."""
