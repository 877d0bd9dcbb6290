# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Packages, unpacked into the cache and never installed.

# depends PACKAGE REGEX: the dependencies of PACKAGE whose names match.
depends() {
	apt-cache depends "$1" 2>/dev/null | awk -v re="$2" '/Depends:/ && $2 ~ re { sub(/:.*/, "", $2); print $2 }'
}

no_package() {
	die "apt does not know $1; the test kernels come from Debian 12 or 13, so check its sources and run 'apt-get update'"
}

# extract DIR DEB...
extract() {
	local dir=$1 deb
	shift
	for deb; do
		[ $# -gt 9 ] || say "Unpacking ${deb##*/}"
		dpkg-deb --fsys-tarfile "$deb" | tar -C "$dir" --keep-directory-symlink --no-same-owner -x
		rm "$deb"
	done
}

# unpack DIR PACKAGE...: just these.
unpack() {
	local dir=$1
	shift
	mkdir -p "$dir"
	(cd "$dir" && apt-get -o APT::Sandbox::User="$(id -un)" download "$@" >&2) ||
		die "could not download $*; run 'apt-get update' and try again"
	extract "$dir" "$dir"/*.deb
}

debian_mirror() {
	# shellcheck disable=SC2016 # apt fills it in
	env -u APT_CONFIG apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

# use_suites DIR ARCHITECTURE SUITE...: from here on apt sees these alone, on this machine's mirror.
use_suites() {
	local dir=$1 architecture=$2 mirror suite
	shift 2
	mirror=$(debian_mirror)
	[ -n "$mirror" ] || no_package "a Debian mirror"
	mkdir -p "$dir"/{lists,archives}/partial "$dir/none"
	touch "$dir/status"
	for suite; do
		echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
	done >"$dir/sources.list"
	cat >"$dir/apt.conf" <<-END
		Dir::State "$dir"; Dir::State::status "$dir/status"; Dir::Cache "$dir";
		Dir::Etc::SourceList "$dir/sources.list"; Dir::Etc::SourceParts "$dir/none";
		APT::Architecture "$architecture"; APT::Architectures { "$architecture"; };
		APT::Sandbox::User "$(id -un)"; APT::Default-Release "$1";
	END
	export APT_CONFIG=$dir/apt.conf
	apt-get -q update >&2 || die "could not get the package lists of $*"
}

# unpack_system DIR PACKAGE...: after use_suites; a root with these and all that they need.
unpack_system() {
	local root=$1 folder link
	shift
	for folder in bin sbin lib lib64; do
		mkdir -p "$root/usr/$folder"
		ln -sfn "usr/$folder" "$root/$folder"
	done
	mkdir -p "$root"/{proc,sys,dev,tmp,run}
	apt-get -q -y --download-only --no-install-recommends install mawk "$@" >&2 ||
		die "could not download $*"
	extract "$root" "${APT_CONFIG%/*}"/archives/*.deb
	ln -s mawk "$root/usr/bin/awk"
	# So that it also serves as a sysroot, from outside.
	find "$root/usr/lib" -type l -name '*.so' -lname '/*' | while read -r link; do
		ln -sfnr "$root$(readlink "$link")" "$link"
	done
}

# from_conda_forge DIR PACKAGE: for what Debian does not have.
from_conda_forge() {
	command -v micromamba >/dev/null || die "$2 comes from conda-forge; install micromamba, and try again"
	say "Fetching conda-forge's $2 into $1"
	micromamba create -qy -p "$1" --override-channels -c conda-forge "$2" >&2
}
