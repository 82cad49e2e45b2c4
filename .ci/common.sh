# shellcheck shell=bash
# What .ci/run and .ci/nightly share. They source it from the repository's root.

# The acceptance suites that must pass. The names on one line share a database.
suites=(
	"classify survey networks hidden compare production"
	safety
	raw
	predict
	uncertainty
	unattended
	segments
)
acceptance=../shared/acceptance/run
newest=18

# Runs a command, and says how long it took.
step() {
	local started=$SECONDS
	"$@" || return
	echo "ci: $* took $((SECONDS - started)) s"
}

accept() {
	local line names
	if [[ ! -f $acceptance ]]; then
		echo "Skipping the acceptance suites: $acceptance is absent."
		return
	fi
	for line in "${suites[@]}"; do
		read -ra names <<<"$line"
		echo "Acceptance${BAYES_FROM:+, updated from $BAYES_FROM}: $line"
		scripts/helpers/with-server bash "$acceptance" "${names[@]}" || return
	done
}

on_newest_server() {
	local pg_config
	if ! command -v micromamba >/dev/null; then
		echo "Skipping \"$*\" on PostgreSQL $newest: micromamba, which installs that server, is absent."
		return
	fi
	pg_config=$(scripts/helpers/conda-server "$newest") || return
	PG_CONFIG=$pg_config COPT=-Werror "$@"
}
