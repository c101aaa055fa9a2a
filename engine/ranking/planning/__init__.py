"""Which votes to collect next, and what they will buy. Start at `plan.plan_round`."""
