# shellcheck shell=bash
# Sourced by every script: the repository's root, and messages.

# shellcheck disable=SC2034
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)

say() {
	printf '%s\n' "$@" >&2
}

die() {
	say "${0##*/}: $1" "${@:2}"
	exit 1
}

have() {
	command -v "$1" >/dev/null
}

# PostgreSQL refuses to run as root, and may not be able to read the caller's directory.
as_server() (
	cd /
	((EUID != 0)) || exec setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@"
	exec "$@"
)
