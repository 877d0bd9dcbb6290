# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # other shells fill those in
# The first commands on other machines than this: in a bare Debian, and where there is no apt.

# A PATH that has all programs but apt's and dpkg's, and any others that match $1.
hide_apt() {
	rm -rf bin
	mkdir bin
	find /usr/bin/ -mindepth 1 -maxdepth 1 -regextype posix-extended ! -regex ".*/(apt.*|dpkg.*|${1-})" -exec ln -st bin {} +
}

# elsewhere ID COMMAND...: on a distribution of that name, whose kernel is in ./root.
elsewhere() {
	mkdir -p root/etc
	echo "ID=$1" >root/etc/os-release
	env -u MAKEFLAGS -u MAKELEVEL PATH="$PWD/bin" STACKRING_HOST_ROOT="$PWD/root" "${@:2}"
}

host_without_apt_what_is_missing_is_named_in_the_distributions_words() {
	hide_apt 'qemu-system-x86_64|cpio'
	refused 2 'dnf install qemu-system-x86-core cpio kernel kernel-devel$' elsewhere fedora make -s -C "$TOP" demo
	refused 2 'pacman -S --needed qemu-system-x86 cpio linux linux-headers$' elsewhere arch make -s -C "$TOP" vm
	refused 2 'apt-get install qemu-system-x86 cpio linux-image-generic' elsewhere ubuntu make -s -C "$TOP" vm
	refused 2 'dnf install qemu-system-x86-core cpio$' elsewhere fedora make -s -C "$TOP" vm KERNEL=/some/tree
	refused 2 'needs Debian 12 or 13' elsewhere fedora make -s -C "$TOP" test
}

# Debian's 6.12, laid out as Fedora and Arch have theirs, with modules compressed in three ways.
host_without_apt_the_machines_own_kernel_boots() {
	local kernel modules file ways=(zstd xz gzip) turn=0

	kernel=$("$TOP/tests/vm/kernel" 6.12)
	modules=root/lib/modules/$(cat "$kernel/release")
	mkdir -p "$modules/kernel"
	ln -s "$kernel"/{build,vmlinuz} "$kernel"/modules/modules.{order,builtin} "$modules"
	while read -r file; do
		xz -dc "$file" >"$modules/kernel/$(basename "$file" .xz)"
		"${ways[turn++ % 3]}" -q "$modules/kernel/$(basename "$file" .xz)"
	done < <(find "$kernel/modules/" -regextype posix-extended -regex '.*/(9p.*|netfs|virtio(_ring|_pci.*)?)\.ko\.xz')
	rm -f "$modules"/kernel/*.ko
	compgen -G "$modules/kernel/*.zst"
	hide_apt
	if [ -n "${FULL-}" ]; then
		elsewhere fedora make -s -C "$TOP" demo >shown
		grep 'waited for timer' shown
	else
		# The module that other guests have loaded must not be built again under them.
		[ -e "$BUILT/$(cat "$kernel/release")/stackring.ko" ] || "$TOP/tests/vm/prepare" 6.12
		elsewhere fedora "$TOP/scripts/deps" guest host
		elsewhere fedora "$TOP/tests/vm/boot" host --out guest --job 'stackring record -e sched_switch -- sleep 0.1'
		grep 'events, 0 lost' guest/output
	fi
}

# in_root SUITE COMMAND: in its copy of the checkout, with a cache of its own.
in_root() {
	unshare --mount --pid --fork sh -ec 'mount --rbind /dev $0/dev; mount -t proc proc $0/proc; mount --rbind /sys $0/sys
		exec chroot $0 env -i HOME=/root PATH=/usr/sbin:/usr/bin sh -ec "cd /stackring; $1"' "$PWD/$1" "$2"
}

host_apt_is_not_run_twice() {
	"$TOP/scripts/deps" guest 6.12 2>said
	same "$(cat said)" ''
}

# The packages' module is built by DKMS as they are installed, for the kernel that the guest then boots.
# needs: full
host_the_demo_and_the_packages_work_in_bare_roots() {
	local suite mirror

	[ "$(id -u)" = 0 ] || fail "debootstrap needs root"
	mirror=$(bash -c '. "$TOP/tests/vm/packages.sh"; debian_mirror')
	for suite in bookworm trixie; do
		debootstrap --variant=minbase --include=make $suite $suite "$mirror"
		[ $suite != bookworm ] || echo 'deb http://deb.debian.org/debian-security bookworm-security main' >>$suite/etc/apt/sources.list
		mkdir $suite/stackring
		tar -C "$TOP" --exclude=./build --exclude=./.git -c . | tar -C $suite/stackring -x
		in_root $suite 'make demo' >$suite.demo
		grep 'waited for timer' $suite.demo
		in_root $suite 'make deb
			DEBIAN_FRONTEND=noninteractive apt-get -qy --no-install-recommends install linux-image-amd64 linux-headers-amd64 ./build/deb/*.deb
			tests/vm/prepare host
			tests/vm/boot host --job "rmmod stackring && /usr/bin/stackring record -e sched_switch -- sleep 0.1"'
		grep 'loaded the stackring module' $suite/stackring/build/vm/output
		grep 'events, 0 lost' $suite/stackring/build/vm/output
		rm -rf $suite
	done
}
