#include "symbols/debuginfod.h"

#include <config.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#define LIBRARY "libdebuginfod.so.1"

typedef int find_function(void *session, const unsigned char *id, int id_size, char **path);

struct debuginfod {
	pthread_mutex_t lock;
	void *session;
	void (*end)(void *session);
	find_function *find_debug_file, *find_executable;
	struct error failure;
};

bool debuginfod_is_built_in(void)
{
#ifdef WITHOUT_DEBUGINFOD
	return false;
#else
	return true;
#endif
}

struct debuginfod *debuginfod_create(struct error *error)
{
	const char *servers = getenv("DEBUGINFOD_URLS");

	if (!debuginfod_is_built_in()) {
		error_set(error, "is not in this build: a static binary cannot load " LIBRARY);
		error->advice = ADVICE_ABOUT_DEBUGINFOD;
		return NULL;
	}
	if (!servers || !*servers) {
		error_set(error, "needs the servers in DEBUGINFOD_URLS");
		error->advice = ADVICE_ABOUT_DEBUGINFOD;
		return NULL;
	}
	void *library = dlopen(LIBRARY, RTLD_NOW);

	if (!library) {
		error_set(error, "needs " LIBRARY " (package libdebuginfod1)");
		error->advice = ADVICE_ABOUT_DEBUGINFOD;
		return NULL;
	}
	struct debuginfod *client = NEW(struct debuginfod);
	void *(*begin)(void) = dlsym(library, "debuginfod_begin");

	pthread_mutex_init(&client->lock, NULL);
	client->end = dlsym(library, "debuginfod_end");
	client->find_debug_file = dlsym(library, "debuginfod_find_debuginfo");
	client->find_executable = dlsym(library, "debuginfod_find_executable");
	if (begin && client->end && client->find_debug_file && client->find_executable &&
	    (client->session = begin()))
		return client;
	error_set(error, LIBRARY " does not start");
	free(client);
	return NULL;
}

void debuginfod_destroy(struct debuginfod *client)
{
	if (client)
		client->end(client->session);
	free(client);
}

char *debuginfod_fetch(struct debuginfod *client, const struct build_id *id, bool debug_file,
                       struct error *why)
{
	find_function *find = debug_file ? client->find_debug_file : client->find_executable;
	char *path = NULL;

	pthread_mutex_lock(&client->lock);
	int fd = find(client->session, id->bytes, id->size, &path);

	if (fd < 0)
		error_set(why, "%s", fd == -ENOENT ? "no server has it" : strerror(-fd));
	if (fd < 0 && fd != -ENOENT)
		client->failure = *why;
	pthread_mutex_unlock(&client->lock);
	if (fd < 0)
		return NULL;
	close(fd);
	return path;
}

const char *debuginfod_failure(const struct debuginfod *client)
{
	return client->failure.message[0] ? client->failure.message : NULL;
}
