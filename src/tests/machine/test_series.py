"""Mappings that last from one file of a series to the next."""
import collections
import random

from capture_writer import Capture
from hardware_records import MAIN, Records


class Series(Records):
    def test_forked_processes_keep_their_own_mappings_in_the_next_file(self):
        generator, truth = random.Random(1), collections.Counter()
        first, second, pages = Capture().event().process(), Capture().event(), {7: {}}
        for step in range(600):
            pid = generator.choice(list(pages))
            if step % 40 == 39:
                first.fork(pid, 100 + step)
                pages[100 + step] = dict(pages[pid])
                continue
            start, size = generator.randrange(1000, 1200), generator.randrange(1, 9)
            first.mmap(pid, start << 12, size << 12, f"/lib{step}")
            pages[pid].update(dict.fromkeys(range(start, start + size), f"lib{step}"))
        first.sample([MAIN])
        truth["app;main"] += 1
        second.time = first.time
        for pid, modules in pages.items():
            for page in range(1000, 1210):
                second.sample([page << 12], pid=pid, period=page)
                truth[f"app;[{modules.get(page, 'unknown')}]"] += page
        self.assertEqual(self.fold(self.write("c.0", first), self.write("c.1", second)), truth)
