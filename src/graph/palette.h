/* The colours of graphs, as 0xRRGGBB. All are light enough for black text. */
#pragma once

#include "view/view.h"

enum palette { PALETTE_KIND, PALETTE_MODULE, PALETTE_HOT };

#define COLOR_ROOT 0xc9ced6
#define COLOR_UNCHANGED 0xe1e3e6
#define COLOR_THIN 0x9aa1ab
#define COLOR_FEW_SAMPLES 0xcfd2d6
#define COLOR_ON_CPU 0xf3b04e
#define COLOR_OFF_CPU 0x7dbbe8

/* What the palette of kinds tells apart. */
enum color_class {
	CLASS_PROGRAM,
	CLASS_LIBRARY,
	CLASS_KERNEL,
	CLASS_JIT,
	CLASS_INLINED,
	CLASS_UNKNOWN,
	CLASS_GROUP,
	CLASS_CUT,
	CLASS_FIELD,
	CLASS_WAIT,
	CLASS_COUNT,
};

enum color_class color_class_of(const struct frame *frame);
const char *color_class_name(enum color_class color_class);
u32 color_of_class(enum color_class color_class);
u32 color_of_module(const char *module);
/* It depends on nothing but the frame, so it is the same in every graph. */
u32 frame_color(const struct view *view, u32 frame, enum palette palette);
/* Lighter or darker by the name, so that neighbours stand apart. */
u32 shade(u32 color, const char *name);
/* From nearly white at 0 to dark red at 1. */
u32 heat_color(double heat);
/* One fixed scale: red for more, blue for less, stronger for a larger relative change. */
u32 change_color(double change);
/* From blue at -1 through pale yellow to red at 1; no part of it is grey. */
u32 ratio_color(double position);
