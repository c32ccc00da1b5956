"""Training: settings and presets, windows, the adversarial step and the loop. Start at `train.py`."""
