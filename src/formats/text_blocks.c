#include "formats/text_blocks.h"

#define BLOCKS_PER_WORKER 4

struct block {
	struct task task;
	struct block_reader *reader;
	struct bytes text;
	u64 number;
	struct text holder;
	void *result;
};

struct block_queue {
	const struct text_source *source;
	struct block_reader *reader;
	struct block *blocks; /* a ring */
	size_t capacity, started, added;
	size_t bytes_in_use; /* by the blocks that are started and not yet added */
};

bool take_text_block(const struct text_source *source, const struct block_reader *reader,
                     struct text *holder, struct bytes *block, struct error *error)
{
	for (size_t most = source->block_size; most <= LARGEST_TEXT_BLOCK; most *= 2) {
		struct text_lines lines = text_stream_peek(source->stream, most);
		size_t size =
			lines.is_all ? lines.bytes.size : reader->find_cut(reader, lines.bytes);

		if (size || lines.is_all) {
			*block = text_stream_take(source->stream, size, holder);
			return true;
		}
	}
	return FAIL(error, "has over %d MiB of text in which no stack starts",
	            (int)(LARGEST_TEXT_BLOCK / MIB));
}

static void scan_block(struct task *task, unsigned worker)
{
	struct block *block = (struct block *)task;

	block->reader->scan(block->reader, block->text, block->number, block->result, worker);
}

static void start_block(struct block_queue *queue, struct block *block)
{
	if (!block->result)
		block->result = alloc_zeroed(1, queue->reader->result_size);
	block->reader = queue->reader;
	block->number = queue->started++;
	block->task.run = scan_block;
	pool_submit(queue->source->pool, &block->task);
	queue->bytes_in_use += block->text.size;
}

static bool add_oldest_block(struct block_queue *queue, struct error *error)
{
	struct block *block = &queue->blocks[queue->added++ % queue->capacity];

	pool_wait(queue->source->pool, &block->task);
	if (!queue->reader->add(queue->reader, block->result, error))
		return false;
	queue->bytes_in_use -= block->text.size;
	text_stream_give_back(queue->source->stream, queue->bytes_in_use);
	return true;
}

static bool add_started_blocks(struct block_queue *queue, struct error *error)
{
	while (queue->added < queue->started)
		if (!add_oldest_block(queue, error))
			return false;
	return true;
}

static void block_queue_release(struct block_queue *queue)
{
	for (size_t i = 0; i < queue->capacity; i++) {
		struct block *block = &queue->blocks[i];

		pool_wait(queue->source->pool, &block->task);
		if (block->result)
			queue->reader->release_result(block->result);
		free(block->result);
		text_release(&block->holder);
	}
	free(queue->blocks);
}

bool read_text_blocks(const struct text_source *source, struct block_reader *reader,
                      struct error *error)
{
	size_t capacity = BLOCKS_PER_WORKER * pool_size(source->pool);
	SCOPED(block_queue)
	struct block_queue queue = {source, reader, NEW_ARRAY(struct block, capacity), capacity};

	text_stream_forgo_rewinding(source->stream);
	for (;;) {
		struct block *block = &queue.blocks[queue.started % capacity];

		if (queue.started - queue.added == capacity && !add_oldest_block(&queue, error))
			return false;
		if (!take_text_block(source, reader, &block->holder, &block->text, error)) {
			/* An earlier fault in the text takes this one's place. */
			add_started_blocks(&queue, error);
			return false;
		}
		if (!block->text.size)
			return add_started_blocks(&queue, error);
		start_block(&queue, block);
	}
}
