// SPDX-License-Identifier: GPL-2.0-only
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/cli/workload.h"

#define TERM_GRACE	(2 * NS_PER_S)
#define SCRIPT_MAX	65536

static bool names_module_tool(const char *text)
{
	return strstr(text, "insmod") || strstr(text, "modprobe") || strstr(text, "rmmod");
}

bool command_handles_modules(char *const *command)
{
	bool does = false;

	for (size_t i = 0; command[i] && !does; i++) {
		struct stat file;
		/* A script is the command itself, or what a shell is given. */
		char *script = i < 3 && !stat(command[i], &file) &&
			       S_ISREG(file.st_mode) && file.st_size && file.st_size < SCRIPT_MAX ?
			       read_text(NULL, "%s", command[i]) : NULL;

		does = names_module_tool(command[i]) || (script && names_module_tool(script));
		free(script);
	}
	return does;
}

void workload_prepare(struct workload *workload, char **command, int private, const sigset_t *mask,
		      bool keep_stdout)
{
	int ends[2], err;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		die("cannot start %s: %m", command[0]);
	*workload = (struct workload) { .command = command, .pid = fork(), .gate = ends[0] };
	if (workload->pid < 0)
		die("cannot start %s: %m", command[0]);
	close(ends[!!workload->pid]);
	if (workload->pid)
		return;

	close(private);
	sigprocmask(SIG_SETMASK, mask, NULL);
	if (keep_stdout)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (read(ends[1], &err, 1) == 1) {
		execvp(command[0], command);
		err = errno;
		send(ends[1], &err, sizeof(err), 0);
	}
	_exit(127);
}

void workload_release(struct workload *workload)
{
	int err;

	/* A successful exec closes the other end. */
	if (write(workload->gate, "", 1) == 1 &&
	    read(workload->gate, &err, sizeof(err)) == sizeof(err))
		die("cannot run %s: %s; check its name and path", workload->command[0],
		    strerror(err));
	close(workload->gate);
}

bool workload_has_ended(struct workload *workload)
{
	int status;

	if (!workload->pid || waitpid(workload->pid, &status, WNOHANG) != workload->pid)
		return false;
	workload->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	workload->pid = 0;
	return true;
}

void workload_terminate(struct workload *workload)
{
	if (workload->pid && !workload->terminated && !workload_has_ended(workload))
		workload->terminated = !kill(workload->pid, SIGTERM);
}

int workload_finish(struct workload *workload)
{
	uint64_t patience = now_ns() + TERM_GRACE;

	workload_terminate(workload);
	while (workload->pid && !workload_has_ended(workload) && now_ns() < patience)
		usleep(10000);
	if (workload->pid)
		warn("%s (process %d) ignored SIGTERM, and is still running", workload->command[0],
		     workload->pid);
	/* If we ended the command ourselves, it has not failed. */
	return workload->terminated ? EXIT_SUCCESS : workload->status;
}
