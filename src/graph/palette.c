#include "graph/palette.h"

#include <math.h>

/* Tints of Okabe and Ito's colours, which also differ in lightness for those who confuse hues. */
static const struct {
	const char *name;
	u32 color;
} looks[CLASS_COUNT] = {
	[CLASS_PROGRAM] = {"program", 0xf0a23c}, [CLASS_LIBRARY] = {"library", 0xf3e27a},
	[CLASS_KERNEL] = {"kernel", 0x6db4e6},   [CLASS_JIT] = {"JIT", 0x4cbf9b},
	[CLASS_INLINED] = {"inlined", 0xf2cde1}, [CLASS_UNKNOWN] = {"no name", 0xb4b4b4},
	[CLASS_GROUP] = {"thread", 0xdbe0e8},    [CLASS_CUT] = {"cut stack", 0xe8735a},
	[CLASS_FIELD] = {"field", 0xc5dfa0},     [CLASS_WAIT] = {"waiting", 0xa99be0},
};

enum color_class color_class_of(const struct frame *frame)
{
	switch (frame->kind) {
	case FRAME_GROUP:
		return CLASS_GROUP;
	case FRAME_MARKER:
		return CLASS_CUT;
	case FRAME_FIELD:
		return CLASS_FIELD;
	case FRAME_WAIT:
		return CLASS_WAIT;
	default:
		break;
	}
	if (frame->nameless)
		return CLASS_UNKNOWN;
	return frame->inlined ? CLASS_INLINED : (enum color_class)frame->kind;
}

const char *color_class_name(enum color_class color_class)
{
	return looks[color_class].name;
}

u32 color_of_class(enum color_class color_class)
{
	return looks[color_class].color;
}

/* FNV-1a: unlike our tables' hash, it must never change, nor depend on the machine. */
static u32 stable_hash(const char *name)
{
	u32 hash = 2166136261;

	for (; *name; name++)
		hash = (hash ^ (u8)*name) * 16777619;
	return hash ^ hash >> 15;
}

static u32 mix(u32 from, u32 to, double part)
{
	u32 color = 0;

	for (unsigned shift = 0; shift < 24; shift += 8)
		color |=
			(u32)lround((from >> shift & 255) * (1 - part) + (to >> shift & 255) * part)
			<< shift;
	return color;
}

u32 shade(u32 color, const char *name)
{
	return mix(color, 0xffffff, stable_hash(name) % 8 * 0.04);
}

u32 color_of_module(const char *module)
{
	static const u32 module_colors[] = {0xf0a23c, 0x6db4e6, 0x4cbf9b, 0xf3e27a,
	                                    0xdd9cc1, 0xe8875f, 0xa99be0, 0xb5d178,
	                                    0x8fd8dc, 0xcfae86, 0xf4b6ae};

	return module_colors[stable_hash(module) % COUNT_OF(module_colors)];
}

u32 frame_color(const struct view *view, u32 frame, enum palette palette)
{
	enum color_class color_class = color_class_of(&view->frames.items[frame]);
	const char *name = frame_name(view, frame);

	if (color_class >= CLASS_GROUP)
		return color_of_class(color_class);
	if (palette == PALETTE_HOT)
		return mix(0xf0623c, 0xfad64b, stable_hash(name) % 32 / 31.0);
	if (palette == PALETTE_MODULE)
		return shade(color_of_module(frame_module(view, frame)), name);
	return shade(color_of_class(color_class), name);
}

u32 heat_color(double heat)
{
	return heat < 0.5 ? mix(0xf7f4f0, 0xf0a23c, 2 * heat)
	                  : mix(0xf0a23c, 0x8f1d12, 2 * heat - 1);
}

u32 change_color(double change)
{
	/* By factor, so that doubling and halving are equally strong. */
	double strength = MIN(fabs(log2(MAX(1 + change, 0x1p-20))), 1);

	return change > 0 ? mix(0xfad3c4, 0xf0593f, strength) : mix(0xc5dff5, 0x4a9be0, strength);
}

u32 ratio_color(double position)
{
	return mix(0xfbf0b4, position < 0 ? 0x1fb4f0 : 0xf0593f, MIN(fabs(position), 1));
}
