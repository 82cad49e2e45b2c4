# shellcheck shell=bash
# Headless Chromium without a network, and a scratch folder.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

browser=${CHROMIUM:-$(command -v chromium-browser || echo chromium)}
[[ $browser != chromium ]] || "$root/scripts/helpers/install-packages" chromium >/dev/null

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
	--disable-component-update --disable-sync "--host-resolver-rules=MAP * ~NOTFOUND"
	"--user-data-dir=$scratch/profile")
# Chromium refuses to start as root with its sandbox.
((EUID != 0)) || flags+=(--no-sandbox)

# browse PAGE [FLAG...]
browse() {
	timeout 60 "$browser" "${flags[@]}" "${@:2}" "file://$1" 2>"$scratch/log" </dev/null ||
		die "Chromium failed on $1" "$(tail -5 "$scratch/log")"
}
