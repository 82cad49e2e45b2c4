# shellcheck shell=bash
# Installs Debian and Ubuntu packages, as root or through sudo.

as_root() {
	if ((EUID == 0)); then
		"$@"
	elif have sudo; then
		sudo "$@"
	else
		die "installing packages takes root or sudo"
	fi
}

# Services that are running stay as they are: needrestart is told to keep out.
apt_get() {
	as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
		apt-get -qq -o Dpkg::Use-Pty=0 -o DPkg::Lock::Timeout=120 "$@" </dev/null >&2
}

apt_update() {
	[[ -z ${apt_updated:-} ]] || return 0
	say "Updating the package lists."
	apt_get update || say "Some lists could not be updated; going on with the others."
	apt_updated=yes
}

apt_install() {
	apt_update
	apt_get install -y --no-install-recommends --no-upgrade "$@"
}

# Installs a server package without the cluster that it would create and start. The setting that
# prevents this belongs to postgresql-common, and is withdrawn afterwards.
apt_install_server() (
	setting=/etc/postgresql-common/createcluster.d/bayes-no-cluster.conf
	apt_install postgresql-common
	trap 'as_root rm -f "$setting"' EXIT
	as_root mkdir -p "${setting%/*}"
	echo 'create_main_cluster = false' | as_root tee "$setting" >/dev/null
	apt_install "$1"
)
