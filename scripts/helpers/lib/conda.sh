# shellcheck shell=bash
# Installs programs from conda-forge. Sourced after common.sh.

# Makes an environment with these packages, unless it is there. The list is written last, so an
# interrupted or outdated environment is made again.
#
#   conda_environment DIRECTORY PACKAGE...
conda_environment() {
	local environment=$1 packages=("${@:2}")
	have micromamba || die "this needs micromamba, which is not on PATH" \
		"It is a single program that needs no root: get it from the mamba project, put it on PATH," \
		"and run this again."
	mkdir -p "${environment%/*}"
	{
		flock 9
		if [[ $(cat "$environment/packages" 2>/dev/null) != "${packages[*]}" ]]; then
			say "Installing in $environment: ${packages[*]}"
			rm -rf "$environment"
			micromamba create --yes --quiet --prefix "$environment" --override-channels \
				--channel conda-forge "${packages[@]}" >&2
			echo "${packages[*]}" >"$environment/packages"
		fi
	} 9>"$environment.lock"
}
