"""Give each built-in form a 3D figure, from its notation, its clips or its coding."""
