#include "symbols/fingerprint.h"

#include <endian.h>
#include <lzma.h>
#include <unistd.h>

u64 fingerprint_bytes(u64 fingerprint, struct bytes bytes)
{
	return bytes.size ? lzma_crc64(bytes.data, bytes.size, fingerprint) : fingerprint;
}

u64 fingerprint_string(u64 fingerprint, const char *string)
{
	struct bytes bytes = bytes_of(string ? string : "");

	return fingerprint_number(fingerprint_bytes(fingerprint, bytes), bytes.size);
}

u64 fingerprint_number(u64 fingerprint, u64 number)
{
	u64 words[] = {htole64(fingerprint), htole64(number)};

	return fingerprint_bytes(0, (struct bytes){(const u8 *)words, sizeof(words)});
}

u64 fingerprint_status(const struct stat *status)
{
	/* Not the device: each client of a network file system numbers it differently. */
	u64 facts[] = {status->st_ino,
	               (u64)status->st_size,
	               (u64)status->st_mtim.tv_sec,
	               (u64)status->st_mtim.tv_nsec,
	               (u64)status->st_ctim.tv_sec,
	               (u64)status->st_ctim.tv_nsec};

	return fingerprint_bytes(0, (struct bytes){(const u8 *)facts, sizeof(facts)});
}

u64 fingerprint_file(const char *path)
{
	struct stat status;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return 0;
	return fingerprint_number(fingerprint_status(&status), access(path, R_OK) == 0);
}
