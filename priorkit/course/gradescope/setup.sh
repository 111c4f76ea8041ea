#!/usr/bin/env bash
# Installs the Python, libraries, priorkit and plugins that the course was made with.
set -euo pipefail
umask 022
source="$(cd "$(dirname "$0")" && pwd)"
base="$(dirname "$source")"
version="$(cat "$source/python-version")"

if ! command -v uv >/dev/null; then
    if ! python3 -m pip --version >/dev/null 2>&1; then
        apt-get update && apt-get install -y python3-pip
    fi
    python3 -m pip install --target "$base/uv" uv
    PATH="$base/uv/bin:$PATH"
fi

# If the image lacks this Python, uv fetches it: outside root's home, so that students' code,
# which runs as another user, can import from it.
export UV_PYTHON_INSTALL_DIR="$base/python" UV_LINK_MODE=copy
uv venv --quiet --clear --python "$version" "$base/environment"

install=(uv pip install --quiet --compile-bytecode --python "$base/environment/bin/python")
cd "$source"
"${install[@]}" --requirement requirements.txt --constraint constraints.txt
"${install[@]}" --no-deps wheels/*.whl

"$base/environment/bin/python" -I -m priorkit.course.gradescope.autograder "$base" --self-test
