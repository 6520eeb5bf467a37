"""Playback of videos and figures, as a loop in a card or in a player with controls."""
