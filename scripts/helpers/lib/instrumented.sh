# shellcheck shell=bash
# Runs a script against a server whose extension is built for the sanitizers or for valgrind.
# Sourced after common.sh.
# shellcheck disable=SC2154

link_file() {
	[[ -L $2 ]] || { mkdir -p "${2%/*}" && ln -s "$root/$1" "$2"; }
}

# Starts the calling script again under with-server, unless it already is. The extension is built
# by fuzz/VARIANT.mk in build/VARIANT, from links to the checkout's files and to the given ones of
# fuzz/, so that the ordinary objects stay as they are.
#
#   enter_server VARIANT "FILES" [ARGUMENT...]
enter_server() {
	local tree=$root/build/$1 file
	[[ ${INSTRUMENTED:-} != "$1" ]] || return 0
	mkdir -p "$tree"
	find "$tree" -xtype l -delete
	while read -r file; do
		link_file "$file" "$tree/$file"
	done < <(cd "$root" && find Makefile bayes[.-]* scripts src -type f ! -name '*.[od]' ! -name '*.so')
	for file in $2; do
		link_file "fuzz/$file" "$tree/src/fuzz/$file"
	done
	link_file "fuzz/$1.mk" "$tree/GNUmakefile"
	INSTRUMENTED=$1 exec "$tree/scripts/helpers/with-server" "$(realpath "$0")" "${@:3}"
}

# Starts the server again, by a command that ends with the server's own.
restart_under() {
	as_server "$(command -v pg_ctl)" stop --silent
	as_server "$@" "$(command -v postgres)" </dev/null >>"$SERVER_LOG" 2>&1 &
	await_server
}

await_server() {
	timeout 120 sh -c 'until pg_isready --quiet; do sleep 0.2; done' ||
		die "the server did not start" "$(tail "$SERVER_LOG")"
}

sanitizer_runtime() {
	clang -print-file-name="libclang_rt.asan-$(uname -m).so"
}

# Leaks are not sought: a backend leaves its memory to the end of the process. Frames moved to the
# heap, to catch a use after return, would defeat the server's check of the stack's depth.
enter_sanitized_server() {
	local version
	"$root/scripts/helpers/install-packages" clang >/dev/null
	version=$(clang -dumpversion)
	if [[ ! -f $(sanitizer_runtime) ]] || ! have "llvm-symbolizer-${version%%.*}"; then
		source "$root/scripts/helpers/lib/apt.sh"
		apt_install "libclang-rt-${version%%.*}-dev" "llvm-${version%%.*}"
	fi
	enter_server sanitizers "$(cd "$root/fuzz" && echo *.[ch])" "$@"

	# An empty library that starts the runtime before any other. Left to the first malloc, which
	# one of the server's libraries makes while holding gettext's lock, it deadlocks.
	clang -shared -fsanitize=address -shared-libasan -Wl,-z,initfirst -xc /dev/null -o "$PGHOST/first.so"
	chmod a+r "$PGHOST/first.so"
	restart_under env LD_PRELOAD="$(sanitizer_runtime) $PGHOST/first.so" \
		UBSAN_OPTIONS="print_stacktrace=1:${UBSAN_OPTIONS:-}" \
		ASAN_OPTIONS=detect_leaks=0:detect_stack_use_after_return=0:allocator_may_return_null=1:malloc_context_size=8:quarantine_size_mb=32
}

# Fails if the server's log has a line that matches the pattern, and shows what follows the first few.
refuse_reports() {
	local reports
	reports=$(grep -aE -m 10 -A 40 "$1" "$SERVER_LOG") || return 0
	die "the server's log holds these reports:" "$reports"
}
