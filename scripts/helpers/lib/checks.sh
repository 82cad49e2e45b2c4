# shellcheck shell=bash
# For tests written in shell: a line for each check, and a tally at the end.

passed=0
failed=0

sql() {
	psql -XAtq -v ON_ERROR_STOP=1 -c "$1" "${@:2}"
}

# check NAME EXPECTED FOUND
check() {
	if [[ $2 == "$3" ]]; then
		echo "check $1 ... ok"
		passed=$((passed + 1))
	else
		echo "check $1 ... FAILED: got '$3', expected '$2'"
		failed=$((failed + 1))
	fi
}

tally() {
	echo "$passed passed, $failed failed"
	((passed > 0 && failed == 0))
}
