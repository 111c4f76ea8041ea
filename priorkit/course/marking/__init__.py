"""`priorkit mark`: give marks by hand, on a page or in a spreadsheet."""
