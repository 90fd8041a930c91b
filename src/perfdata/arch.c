#include "perfdata/arch.h"

#include "perfdata/sideband.h"
#include "perfdata/stream.h"

#define RECORDS_SEARCHED 4096

/* As `uname -m` has them; a prefix is enough. */
static const struct {
	const char *prefix;
	enum arch arch;
} names[] = {
	{"x86_64", ARCH_X86_64}, {"i386", ARCH_I386},   {"i486", ARCH_I386},
	{"i586", ARCH_I386},     {"i686", ARCH_I386},   {"aarch64", ARCH_ARM64},
	{"arm64", ARCH_ARM64},   {"armv8", ARCH_ARM64}, {"arm", ARCH_ARM},
	{"s390x", ARCH_S390X},
};

/* Parts of the paths of loaders and libraries. */
static const struct {
	const char *part, *name;
} path_hints[] = {
	{"x86_64", "x86_64"},   {"x86-64", "x86_64"},       {"aarch64", "aarch64"},
	{"s390x", "s390x"},     {"/ld64.so.1", "s390x"},    {"powerpc64le", "ppc64le"},
	{"riscv64", "riscv64"}, {"armhf", "armv7l"},        {"arm-linux", "armv7l"},
	{"i386", "i686"},       {"/ld-linux.so.2", "i686"},
};

/* The masks that perf asks for with --call-graph. */
static const char *name_from_registers(const struct capture *capture)
{
	vec_each(event, &capture->events) {
		u64 mask = event->user_registers;

		if ((mask & 0xffffff) == 0xff0fff)
			return "x86_64";
		if ((mask & ~BIT(46)) == BIT(33) - 1 || mask == BIT(30))
			return "aarch64";
		if (mask == BIT(34) - 1)
			return "s390x";
	}
	return NULL;
}

static const char *name_from_mapping(const struct mapping_record *mapping, bool wide_kernel)
{
	for (size_t i = 0; i < COUNT_OF(path_hints); i++) {
		const char *name = path_hints[i].name;

		if (!memmem(mapping->path.data, mapping->path.size, path_hints[i].part,
		            strlen(path_hints[i].part)))
			continue;
		/* A 32-bit task says nothing against a 64-bit kernel. */
		if (wide_kernel && same_string(name, "i686"))
			return "x86_64";
		return wide_kernel && same_string(name, "armv7l") ? "aarch64" : name;
	}
	return NULL;
}

static const char *name_from_mappings(const struct capture *capture)
{
	struct chunks chunks = {0};
	struct stream *stream = stream_create(capture, 0, &chunks);
	struct record record;
	struct mapping_record mapping;
	const char *name = NULL;
	bool wide_kernel = false;

	for (int i = 0; !name && i < RECORDS_SEARCHED && stream_next(stream, &record); i++) {
		if (!record_is_mapping(&record) || !parse_mapping(&record, capture->swap, &mapping))
			continue;
		wide_kernel |= mapping.in_kernel && mapping.offset > UINT32_MAX;
		name = name_from_mapping(&mapping, wide_kernel);
	}
	stream_destroy(stream);
	chunks_release(&chunks);
	return name;
}

/* A 32-bit perf for x86 or ARM knows only the first 16 registers. */
static bool perf_is_32_bit(const struct capture *capture)
{
	vec_each(event, &capture->events)
		if (event_stack_method(event) == STACKS_DWARF)
			return event->user_registers <= UINT16_MAX;
	return capture->arch != ARCH_X86_64 && capture->arch != ARCH_ARM64;
}

void arch_identify(struct capture *capture)
{
	if (!capture->arch_name) {
		const char *name = name_from_registers(capture);

		capture->arch_name = name ? name : name_from_mappings(capture);
	}
	for (size_t i = 0; capture->arch_name && !capture->arch && i < COUNT_OF(names); i++)
		if (starts_with(capture->arch_name, names[i].prefix))
			capture->arch = names[i].arch;
	capture->perf_is_32_bit = perf_is_32_bit(capture);
}
