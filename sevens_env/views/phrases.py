"""TEMP: envs/sampling.py imports this name from here."""

from sevens_env.views.table_view import seat_name as seat_name  # TEMP
