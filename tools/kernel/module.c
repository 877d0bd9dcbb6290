// SPDX-License-Identifier: GPL-2.0-only
#include <sys/utsname.h>
#include <unistd.h>

#include "abi/ioctl.h"
#include "tools/kernel/module.h"
#include "tools/util/util.h"

static bool is_loaded(void)
{
	return !access(SR_DEVICE, F_OK) || !access("/sys/module/stackring", F_OK);
}

static bool is_locked_down(void)
{
	FILE *file = fopen("/sys/kernel/security/lockdown", "re");
	bool locked = file && getc(file) != '[';

	if (file)
		fclose(file);
	return locked;
}

/* modprobe's status does not tell its failures apart, so this goes by its words. */
static void __noreturn explain(const char *said)
{
	struct utsname kernel;

	uname(&kernel);
	if (strstr(said, "Key was rejected") || strstr(said, "Required key") ||
	    (strstr(said, "not permitted") && is_locked_down()))
		die("the kernel takes only signed modules, as under Secure Boot, "
		    "and rejected stackring's signature; enrol the key that signs it (for DKMS: "
		    "mokutil --import /var/lib/dkms/mok.pub), or turn Secure Boot off");
	if (strstr(said, "Exec format") || strstr(said, "nvalid module format"))
		die("the installed stackring module was built for another kernel than this %s; "
		    "build and install it again (dmesg has the details)", kernel.release);
	if (strstr(said, "not found") || strstr(said, "No such file"))
		die("the stackring module is not loaded, and none is installed for Linux %s; "
		    "run \"make install\", or: insmod build/%s/stackring.ko",
		    kernel.release, kernel.release);
	die("cannot load the stackring module (%s); dmesg may say why", said);
}

void module_load(void)
{
	char said[512];
	FILE *modprobe;

	if (is_loaded())
		return;
	if (geteuid())
		die("the stackring module is not loaded; run as root (sudo), which loads it");
	modprobe = popen("PATH=/usr/sbin:/sbin:/usr/bin:/bin LC_ALL=C modprobe stackring 2>&1",
			 "re");
	if (!modprobe)
		die("cannot run modprobe: %m; load the stackring module with insmod");
	said[fread(said, 1, sizeof(said) - 1, modprobe)] = '\0';
	pclose(modprobe);
	if (!is_loaded())
		explain(strsep(&(char *) { said }, "\n"));
	say("loaded the stackring module");
}

int checked(int result)
{
	if (result < 0)
		die("%s", stackring_error());
	return result;
}
