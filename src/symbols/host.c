#include "symbols/host.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "symbols/binding.h"

static u64 nanoseconds(struct timespec time)
{
	return time.tv_sec < 0 ? 0 : (u64)time.tv_sec * NS_PER_SECOND + (u64)time.tv_nsec;
}

/* A copy can only have made the file's own time later. */
static u64 time_of_capture(const struct capture *capture)
{
	return capture->wall_clock ? capture->wall_clock : nanoseconds(capture->input->modified);
}

static u64 time_of_boot(void)
{
	struct timespec now, up;

	clock_gettime(CLOCK_REALTIME, &now);
	clock_gettime(CLOCK_BOOTTIME, &up);
	return nanoseconds(now) - nanoseconds(up);
}

bool host_made_capture(const struct capture *capture)
{
	struct utsname host;

	return uname(&host) == 0 && same_string(capture->host, host.nodename) &&
	       same_string(capture->kernel, host.release) &&
	       time_of_capture(capture) > time_of_boot();
}

struct build_id host_kernel_id(void)
{
	SCOPED(blob) struct blob notes = {0};
	struct elf_file running = {0};
	struct error ignored;

	if (blob_open("/sys/kernel/notes", &notes, &ignored))
		elf_read_notes(&running, notes.bytes, 4);
	return running.id;
}

bool host_runs_kernel(const struct capture *capture, const struct module *kernel)
{
	if (!kernel || !kernel->id.size)
		return host_made_capture(capture);
	struct build_id running = host_kernel_id();

	return build_id_matches(&running, &kernel->id);
}

/* Whether its time of modification was set by hand, as by cp -p, to before the file existed. */
static bool is_backdated(int fd)
{
	struct statx status;

	if (statx(fd, "", AT_EMPTY_PATH, STATX_BTIME | STATX_MTIME, &status) ||
	    !(status.stx_mask & STATX_BTIME))
		return false;
	if (status.stx_mtime.tv_sec != status.stx_btime.tv_sec)
		return status.stx_mtime.tv_sec < status.stx_btime.tv_sec;
	return status.stx_mtime.tv_nsec < status.stx_btime.tv_nsec;
}

/*
 * A link, chmod or chown moves only the ctime, but so does a rewrite that puts the mtime back.
 * That shows only if the mtime is older than the file. Installers backdate files too, and perf
 * links those into its cache, so a second link is taken to explain the ctime.
 */
static bool is_unchanged(const struct stat *status, bool backdated, u64 since, struct error *why)
{
	if (nanoseconds(status->st_ctim) <= since)
		return true;
	if (nanoseconds(status->st_mtim) > since)
		return FAIL(why, "it has changed since the capture");
	if (backdated && status->st_nlink == 1)
		return FAIL(
			why,
			"it may have been overwritten since the capture, keeping an older date");
	return true;
}

bool host_file_is_recorded(const struct capture *capture, const struct module *module,
                           const char *path, struct error *why)
{
	const struct inode *inode = &module->inode;
	/* perf inject makes up a generation, and writes its files after the recording. */
	bool injected = is_injected_code(module);
	struct stat status;
	long generation = 0;
	int fd = open_regular(path, &status, why);

	if (fd < 0)
		return false;
	bool has_generation = !injected && ioctl(fd, FS_IOC_GETVERSION, &generation) == 0 &&
	                      generation && inode->generation;
	bool backdated = is_backdated(fd);

	close(fd);
	if (!inode->number)
		return FAIL(why, "the capture has neither a build id nor an inode for it");
	if (status.st_ino != inode->number ||
	    (has_generation && (u32)generation != (u32)inode->generation))
		return FAIL(why, "it is not the recorded inode");
	/* perf records no generation for a process that it found running, and not all file systems
	 * have one. */
	if (!has_generation &&
	    !(host_made_capture(capture) && status.st_dev == makedev(inode->major, inode->minor)))
		return FAIL(why, "nothing shows that the capture was made on this machine");
	return is_unchanged(
		&status, backdated,
		injected ? nanoseconds(capture->input->modified) : time_of_capture(capture), why);
}

struct bytes host_vdso(void)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the address as a number */
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);

	if (!header || header->e_ident[EI_CLASS] != ELFCLASS64)
		return (struct bytes){0};
	return (struct bytes){(const u8 *)header,
	                      header->e_shoff + (size_t)header->e_shnum * header->e_shentsize};
}
