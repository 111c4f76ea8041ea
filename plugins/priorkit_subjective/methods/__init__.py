"""The unit's library methods. None of them imports an exercise."""
