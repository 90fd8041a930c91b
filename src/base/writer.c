#include "base/writer.h"

#include <errno.h>
#include <unistd.h>

bool write_fully(int fd, struct bytes bytes)
{
	while (bytes.size) {
		ssize_t size = write(fd, bytes.data, bytes.size);

		if (size < 0 && errno != EINTR)
			return false;
		bytes = bytes_from(bytes, (u64)MAX(size, 0));
	}
	return true;
}

bool writer_flush(struct writer *writer)
{
	if (writer->fd < 0)
		return true;
	if (!writer->failure && !write_fully(writer->fd, text_bytes(&writer->text)))
		writer->failure = errno;
	writer->text.count = 0;
	return !writer->failure;
}
