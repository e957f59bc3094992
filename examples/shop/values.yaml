# The table that the migration creates, and that the web server waits for.
table: items
# Whether to add a Job that is no hook.
seed: false
