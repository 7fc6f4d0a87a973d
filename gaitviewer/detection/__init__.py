"""Who is where in a clip: camera motion, the background, tracks, passes and the reasons for refusing a clip."""
