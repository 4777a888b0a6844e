"""Eye-tracker samples to trial values."""
