# Compares a page's text blocks with psql's output. Its two inputs are that output, in which
# "@block N" starts what the sql block at line N printed, and the page.

# Whether the output can be cut before its line i without splitting a result or a message.
function is_boundary(i) {
	return i > length_of[block] || starts[block, i]
}

# Whether the shown lines from s on are found in the output from line i on. Whole results and
# messages can always be passed over, and after "..." any lines can.
function matches(s, i, elided,    j) {
	if (s > n_shown)
		return elided || is_boundary(i)
	if (shown[s] ~ /^ *\.\.\.$/)
		return matches(s + 1, i, 1)
	for (j = i; j <= length_of[block]; j++)
		if (printed[block, j] == shown[s] && (j == i || elided || is_boundary(i) && is_boundary(j)) && matches(s + 1, j + 1, 0))
			return 1
	return 0
}

function compare(    i) {
	if (matches(1, 1, 0))
		return
	failed = 1
	printf "%s:%d: this is not the output of the sql block before it, which is:\n", FILENAME, opened
	for (i = 1; i <= length_of[block]; i++)
		print printed[block, i]
}

{ sub(/[ \t\r]+$/, "") }

NR == FNR {
	if ($1 == "@block")
		block = $2
	if ($1 == "@block" || $0 == "") {
		fresh = 1
		next
	}
	n = ++length_of[block]
	is_message = sub(/^psql:<stdin>:[0-9]+: /, "")
	starts[block, n] = fresh || is_message || in_message && /^ /
	in_message = is_message || in_message && !starts[block, n]
	printed[block, n] = $0
	fresh = 0
	next
}

FNR == 1 { block = 0 }

/^[ \t]*```/ {
	if (showing)
		compare()
	fenced = !fenced
	showing = fenced && /```text$/ && previous !~ /<!-- not run -->/
	if (fenced && /```sql$/)
		block = FNR
	opened = FNR
	n_shown = 0
	previous = ""
	next
}

NF {
	previous = $0
	if (showing)
		shown[++n_shown] = $0
}

END { exit failed }
