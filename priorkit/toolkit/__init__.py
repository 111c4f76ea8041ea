"""Tools that priorkit and its plugins share."""
