"""From words to their contextual states. `words.py` joins the parts."""
