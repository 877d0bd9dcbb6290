# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # the guests' shells fill those in
# Installing, as a user would: from a clone, into a guest whose /usr, /etc and /var can be written.

# Uncommitted work is tested too, so the clone is of a repository made here.
clone() {
	local origin=$PWD/origin

	git init -q "$origin"
	tar -C "$TOP" --exclude=./build --exclude=./.git -c . | tar -C "$origin" -x
	git -C "$origin" add -A
	git -C "$origin" -c user.name=test -c user.email=test@example.invalid commit -qm test
	git clone -q "file://$origin" clone
	rm -rf "$origin"
}

# A guest has neither CI nor WERROR. If they were set here, it would compile the module again.
in_clone() {
	env -u MAKEFLAGS -u MAKELEVEL -u CI -u WERROR make -s -C clone -j"$(nproc)" "$@"
}

# in_guest FUNCTION: of this file, in this folder, with no module loaded.
in_guest() {
	"$TOP/tests/vm/boot" 6.12 --out . --timeout 7200 --job "set -euo pipefail; rmmod stackring
		. $TOP/tests/lib.sh; . $TOP/tests/slow/install.sh; make_root_writable; $1" ||
		fail "$(tail -n 15 output)"
}

make_root_writable() {
	local folder

	modprobe overlay
	for folder in usr etc var; do
		mkdir -p /tmp/{upper,scratch}/$folder
		mount -t overlay -o "lowerdir=/$folder,upperdir=/tmp/upper/$folder,workdir=/tmp/scratch/$folder" overlay /$folder
	done
	PATH=/usr/local/bin:/usr/sbin:/usr/bin
}

set_up_dkms() {
	mkdir -p "/lib/modules/$(uname -r)"
	ln -s "$(readlink -f kernel/build)" "/lib/modules/$(uname -r)/build"
	dpkg --force-depends -i dkms_*.deb
}

# DKMS compiles the module in the guest, which takes 25 minutes under emulation.
in_guest_with_dkms() {
	apt-get -o APT::Sandbox::User="$(id -un)" download dkms
	in_guest "set_up_dkms; $1"
}

nothing_is_left() {
	same "$(find /lib/modules/ /usr/{bin,src,local} /var/lib/dkms -maxdepth 4 -name '*stackring*')" ''
}

prepare() {
	kernel=$("$TOP/tests/vm/kernel" 6.12)
	ln -s "$kernel" kernel
	clone
}

records_and_reports() {
	stackring record -o /tmp/trace -e raw_syscalls:sys_enter -- ls / 2>said >/dev/null
	grep 'loaded the stackring module' said
	stackring report /tmp/trace --stacks --top 0 | grep -w __libc_start_main >/dev/null
}

# completes LINE: the choices.
completes() {
	COMP_LINE=$1 COMP_POINT=${#1} COMP_WORDBREAKS=' :' COMPREPLY=()
	_stackring stackring
	echo "${COMPREPLY[*]}"
}

use_staged_install() {
	local module
	module=/lib/modules/$(uname -r)/updates/stackring.ko

	refused 1 'none is installed for Linux .*make install' stage/usr/local/bin/stackring record -e sched_switch
	cp -r stage/usr/local /usr
	cp -r stage/lib/modules /usr/lib
	depmod 2>/dev/null
	records_and_reports
	LD_LIBRARY_PATH=/usr/local/lib ./reader sched sched_switch 1 | grep __schedule >/dev/null
	refused 1 'loaded module \(version [0-9.]+\+g[0-9a-f]+\) lacks what this program \(version 99\)' ./newer sched sched_switch
	insmod example/stackring_example.ko
	rmmod stackring_example

	# shellcheck source=packaging/completion.bash
	. /usr/local/share/bash-completion/completions/stackring
	same "$(completes 'stackring rec')" 'record recover'
	same "$(completes 'stackring record --unw') $(completes 'stackring record --unwind d')" '--unwind dwarf'
	same "$(completes 'stackring record -e sched_swi')" sched_switch
	same "$(completes 'stackring record -e kmem:kfree,sched:sched_swi')" sched_switch

	SUDO_UID=1234 SUDO_GID=1234 stackring record -o /tmp/theirs -e sched_switch -- true
	same "$(stat -c %u /tmp/theirs)" 1234
	rmmod stackring
	cp "$module" /tmp/good.ko
	perl -pi -e 's/(vermagic=\S+ )SMP/$1smp/' "$module"
	refused 1 'built for another kernel' stackring record -e sched_switch
	cp /tmp/good.ko "$module"
	echo integrity >/sys/kernel/security/lockdown
	refused 1 'Secure Boot.*has no signature.*install-dkms' stackring record -e sched_switch
	echo 1 >/sys/module/module/parameters/sig_enforce
	refused 1 'Secure Boot.*has no signature.*install-dkms' stackring record -e sched_switch
	openssl req -new -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-384 -nodes -subj /CN=test -keyout /tmp/key -out /tmp/certificate
	"$KERNEL_FOLDER/build/scripts/sign-file" sha256 /tmp/key /tmp/certificate "$module"
	refused 1 'does not know the key.*mokutil --import /var/lib/dkms/mok.pub' stackring record -e sched_switch
	mount -t tmpfs none /var/lib
	install -D /dev/null /var/lib/shim-signed/mok/MOK.der
	refused 1 'mokutil --import /var/lib/shim-signed/mok/MOK.der' stackring record -e sched_switch
}

use_make_install() {
	local targets

	for targets in install 'install-tools install-dkms'; do
		# shellcheck disable=SC2086
		make -s -C clone $targets KDIR="$(readlink -f kernel)/build"
		records_and_reports
		/sbin/ldconfig -p | grep libstackring
		rmmod stackring
		make -s -C clone uninstall
		nothing_is_left
	done
}

host_make_install_gives_all_that_a_user_needs_and_uninstall_takes_it_back() {
	local prefix=$PWD/stage/usr/local flags

	prepare
	# All the native probes take most of a minute to compile.
	NATIVE=$(size 'sched|syscalls' '') in_clone install static DESTDIR="$PWD/stage" KDIR="$kernel/build"

	same "$(nm -D --defined-only "$prefix/lib/libstackring.so" | matches -vE ' (stackring_|STACKRING_)')" 0
	same "$(nm -g --defined-only "$prefix/lib/libstackring.a" | grep -E '^[0-9a-f]+ ' | matches -v ' stackring_')" 0
	read -ra flags < <(PKG_CONFIG_SYSROOT_DIR=$PWD/stage PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs stackring)
	gcc -Wall -Werror -o reader clone/tools/examples/reader.c "${flags[@]}"
	readelf -d reader | grep -F '[libstackring.so.1]'
	MANWIDTH=100 man --warnings -l "$prefix/share/man/man1/stackring.1" 2>said | grep -c -e --freeze-on
	same "$(cat said)" ''

	# A driver outside the tree, and a program from some future release.
	cp -r clone/examples example
	env -u MAKEFLAGS make -s -C "$kernel/build" M="$PWD/example" KCFLAGS="-I$prefix/include/stackring" \
		KBUILD_EXTRA_SYMBOLS="$prefix/share/stackring/$(cat "$kernel/release").symvers" CONFIG_DEBUG_INFO_BTF_MODULES=
	sed -i -E 's/(SR_ABI_VERSION\s+)[0-9]+/\19/' clone/abi/ioctl.h
	sed -i 's/RELEASE ".*"/RELEASE "99"/' clone/abi/version.h
	(cd clone && gcc -D_GNU_SOURCE -I. -Itools/lib -o ../newer tools/examples/reader.c tools/lib/*.c ringbuf/{reader,stream}.c)
	git -C clone checkout -q abi
	in_guest use_staged_install

	mkdir bare
	cp clone/build/static/stackring stage/lib/modules/*/updates/stackring.ko bare
	"$TOP/tests/vm/boot" 6.12 --bare bare --out busybox --job 'insmod /bin/stackring.ko
		stackring record -e kmalloc -- busybox ls /; stackring report --functions' || fail "$(cat busybox/output)"
	grep -E '\[k\] do_syscall_64' busybox/output

	in_clone uninstall DESTDIR="$PWD/stage"
	same "$(find stage ! -type d)" ''
}

# needs: full
host_make_install_and_dkms_work_in_a_guest() {
	prepare
	in_clone KDIR="$kernel/build"
	in_guest_with_dkms use_make_install
}

use_packages() {
	dpkg --force-depends -i clone/build/deb/*.deb
	records_and_reports
	rmmod stackring
	dpkg -P stackring stackring-dkms
	nothing_is_left
}

host_the_dkms_source_compiles() {
	make -s -C "$TOP" install-dkms DESTDIR="$PWD"
	grep -x "PACKAGE_VERSION=\"$("$BUILT/stackring" --version | sed 's/.* //; s/+.*//')\"" usr/src/stackring-*/dkms.conf
	env -u MAKEFLAGS make -s -C "$("$TOP/tests/vm/kernel" 6.12)/build" M="$(echo "$PWD"/usr/src/*)" module/main.o
}

# needs: full
host_the_packages_install_and_are_removed() {
	prepare
	in_clone deb
	lintian --fail-on error clone/build/deb/*.deb
	in_guest_with_dkms use_packages
}

host_a_folder_without_a_kernel_is_refused() {
	refused 1 'no arch/x86/boot/bzImage in' "$TOP/tests/vm/kernel" .
}

host_make_vm_boots_a_build_folder_and_modprobe_works_there() {
	local tree

	tree=$("$TOP/tests/vm/kernel" debug)/build
	# shellcheck disable=SC2094
	{
		until grep -qsa 'guest:.*# ' console; do sleep 1; done
		echo 'modprobe 9p && stackring record -e sched_switch -- true; exit'
	} | env -u MAKEFLAGS make -s -C "$TOP" vm KERNEL="$tree" >console
	grep -a 'events, 0 lost' console
}
