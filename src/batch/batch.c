#include "batch/batch.h"

void batch_note(const struct batch *batch, const char *format, ...)
{
	SCOPED(text) struct text message = {0};
	va_list arguments;

	va_start(arguments, format);
	text_vformat(&message, format, arguments);
	va_end(arguments);
	batch->callbacks->say(batch->context, false, text_string(&message));
}

void batch_complain(const struct batch *batch, const char *format, ...)
{
	SCOPED(text) struct text message = {0};
	va_list arguments;

	va_start(arguments, format);
	text_vformat(&message, format, arguments);
	va_end(arguments);
	batch->callbacks->say(batch->context, true, text_string(&message));
}
