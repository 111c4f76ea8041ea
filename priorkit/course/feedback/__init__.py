"""The feedback page that each student gets back."""
