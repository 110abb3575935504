"""A made-up company, with a history and live traffic. All of it is synthetic."""
