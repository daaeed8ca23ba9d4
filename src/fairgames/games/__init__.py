"""The book's four games: rules and finished formulas, with no plotting."""
