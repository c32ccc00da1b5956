"""From word states to span vectors, mention scores and link scores."""
