"""Between the database and the models: one life cycle, and a recipe for each family."""
