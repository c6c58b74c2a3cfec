hpcweave_add_aspect_part(guard.ah)
