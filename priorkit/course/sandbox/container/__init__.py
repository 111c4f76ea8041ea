"""Students' code in Docker or Podman. `gateway` runs inside the container, and the rest outside."""
