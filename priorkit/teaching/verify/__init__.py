"""`priorkit verify`: prove a unit sound, or tell its author what to change."""
