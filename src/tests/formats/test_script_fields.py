"""perf script text with any choice of fields. The widths are those that perf pads to."""
import collections
import itertools

from support import Case

HEADER_FIELDS = ["comm", "pid", "tid", "cpu", "misc", "tod", "time", "period", "event"]
USUAL = {"comm", "tid", "time", "period", "event", "dso"}
SAMPLES = [("shop", "add"), ("worker 7", "parse"), ("sshd: root", "add"), ("U", "cc"), ("#hash", "parse"),
           ("12345", "add"), ("fourteen_chars", "parse"), ("shop", "add")]


def header(fields, comm, has_chain):
    ids = [f"{number:7}" for name, number in (("pid", 4100), ("tid", 4102)) if name in fields]
    parts = {"comm": f"{comm:>{0 if has_chain else 16}} ",
             "pid": f"{4100:7}/{4102:<7} " if len(ids) == 2 else f"{4100:7} ",
             "tid": "" if len(ids) == 2 else f"{4102:7} ",
             "cpu": "[003] ", "misc": "U     ", "tod": "2026-01-02 03:04:05.678901 ", "time": "  100.000100: ",
             "period": f"{250000:10} ", "event": "cpu-clock: "}
    return "".join(parts[name] for name in HEADER_FIELDS if name in fields)


def script(fields, has_chain, payload="", trailer=""):
    module = " (/opt/shop)" if "dso" in fields else ""
    text = ""
    for comm, leaf in SAMPLES:
        text += header(fields, comm, has_chain) + payload
        if has_chain:
            text += f"\n\t{0x401a10:16x} {leaf}+0x1{module}\n\t{0x401b20:16x} main+0x2{module}\n"
        else:
            text += f" {0x401a10:16x} {leaf}+0x1{module}"
        text += trailer + "\n"
    return text


def expected(fields, has_chain):
    stacks = collections.Counter()
    for comm, leaf in SAMPLES:
        frames = [comm.replace(" ", "_")] * ("comm" in fields) + ["main"] * has_chain + [leaf]
        stacks[";".join(frames)] += 250000 if "period" in fields else 1
    return stacks


class ScriptFields(Case):
    def read(self, text, *options):
        return self.fold("--strict", self.write("in", text), *options)

    def test_few_fields_or_nearly_all(self):
        every = {*HEADER_FIELDS, "dso"}
        choices = [set(), every, *({name} for name in every), *(every - {name} for name in every),
                   *({"comm", *pair} for pair in itertools.combinations(["tid", "misc", "period", "event"], 2))]
        for fields, has_chain in itertools.product(choices, [False, True]):
            self.assertEqual(self.read(script(fields, has_chain)), expected(fields, has_chain), (fields, has_chain))

    def test_fields_around_the_frames_are_passed_over(self):
        payloads = [f"{0x7ffd1000:16x}", f"{0x601040:16x} table+0x8 (/opt/shop)", "prev_comm=a prev_pid=1 ==> next_pid=0",
                    f"{0x7ffd1000:16x}{0x1e05080021:16x} |OP LOAD|LVL L1 hit|BLK  N/A{12:16}"]
        trailers = [" ilen: 3 insn: 48 01 c2", " ABI:2    AX:0x1    BX:0x2 ", " 0x401a10/0x401b20/P/-/-/0 ",
                    " add+0x1/main+0x2/M/-/-/7 ", f"{0x1f000:16x} 4K", "\n|2        return a + b;"]
        cases = [{"payload": payload} for payload in payloads] + [{"trailer": trailer} for trailer in trailers]
        for extra, fields, has_chain in itertools.product(cases, [USUAL, USUAL - {"time", "dso"}], [False, True]):
            self.assertEqual(self.read(script(fields, has_chain, **extra)), expected(fields, has_chain), (extra, fields))

    def test_branches_with_their_modules(self):
        for branch in (" 0x7f0000401a10 (/opt/shop)/0x7f0000401b20 (/opt/shop)/P/-/-/4//- ",
                       "add+0x1 (/opt/shop)/[unknown] (/opt/shop)/M/-/-/4//- "):
            for has_chain in False, True:
                self.assertEqual(self.read(script(USUAL, has_chain, trailer=branch * 2)), expected(USUAL, has_chain), branch)

    def test_flat_samples_keep_their_function_after_samples_with_chains(self):
        chained = "app 7  1.000001:  5 cpu-clock: \n\t  1010 leaf (/app)\n\t  2010 main (/app)\n\n"
        flat = f"{'app':>16} 7  1.000002:  3 cpu-clock:  {'3010':>16} other (/app)\n"
        for text in chained + flat, flat + chained:
            self.assertEqual(self.fold("-", stdin=text.encode()), {"app;main;leaf": 5, "app;other": 3})

    def test_an_empty_call_chain_is_a_sample_too(self):
        for fields in set(), {"comm"}, USUAL:
            text, empty = script(fields, True), header(fields, "shop", True) + "\n\n"
            self.assertEqual(self.count(self.write("in", empty + text + empty * 2 + text)).total(), 2 * len(SAMPLES) + 3)

    def test_ids_and_cpus(self):
        self.assertEqual(self.read(script(USUAL, True), "--tid", "--comms=U"), {"U-?/4102;main;cc": 250000})
        self.assertEqual(self.read(script(USUAL | {"pid"}, True), "--tid", "--comms=U"), {"U-4100/4102;main;cc": 250000})
        self.assertEqual(self.read(script({"cpu", "misc"}, False), "--root=cpu"), {"cpu3;add": 4, "cpu3;parse": 3, "cpu3;cc": 1})

    def test_side_band_records_are_not_samples(self):
        records = ["SWITCH OUT        ", "COMM exec: shop:4100/4102",
                   "NAMESPACES 4100/4102 - nr_namespaces: 7\n\t\t[0/net: 4/0xf0]",
                   "MMAP2 4100/4102: [0x401000(0x1000) @ 0 fe:00 1 2]: r-xp /opt/shop"]
        for fields, has_chain in itertools.product([USUAL, {"comm", "tid"}], [False, True]):
            start = header(fields - {"period", "event"}, "shop", has_chain)
            noise = "".join(f"{start}PERF_RECORD_{record}\n" for record in records * 3) + "PERF_RECORD_FINISHED_ROUND\n"
            self.assertEqual(self.read(noise + script(fields, has_chain) + noise), expected(fields, has_chain))
        self.refuses("only side-band records", "fold", self.write("in", noise))

    def test_source_lines_and_offsets_in_modules(self):
        text = (f"shop  4102   100.000100:          5 cycles: \n\t{0x1145:16x} hash+0xc\n  table.h:2 (inlined)\n"
                f"\t{0x1145:16x} add+0xc (/opt/shop+0x1145)\n  shop.c:9\n"
                f"\t{0x1070:16x} _start+0x20 (/opt/shop+0x1070)\n  ??:0\n\n")
        self.assertEqual(self.read(text, "--by=line"), {"shop;_start;add shop.c:9;hash table.h:2": 5})
        self.assertEqual(self.read(text, "--no-inline"), {"shop;_start;add": 5})
        self.assertEqual(self.read(text, "--by=module"), {"shop;[shop]": 5})

    def test_only_the_kernel_and_its_modules_are_kernel_code(self):
        marks = {"[kernel.kallsyms]": "_[k]", "/boot/vmlinux-6.1": "_[k]", "[ext4]": "_[k]", "/lib/xfs.ko.zst": "_[k]",
                 "bpf_prog_12ab_f": "_[k]", "/tmp/perf-7.map": "_[j]", "[JIT app cache]": "", "[anon:dalvik]": "",
                 "[heap]": "", "[vdso]": "", "[uprobes]": "", "[unknown]": ""}
        text = "".join(f"app 7 1.0: cycles:\n\t1f f{i} ({path})\n\n" for i, path in enumerate(marks))
        self.assertEqual(self.read(text, "--all"), {f"app;f{i}{mark}": 1 for i, mark in enumerate(marks.values())})

    def test_pasted_text_has_lost_its_tabs_or_its_last_empty_line(self):
        text = script(USUAL - {"time"}, True)
        for pasted in text.expandtabs(), text.rstrip(), "\n".join(line.strip() for line in text.splitlines()):
            self.assertEqual(self.read(pasted), expected(USUAL, True))

    def test_the_frames_of_a_damaged_header_go_to_no_other_sample(self):
        text = "app 7 1.0: cycles:\n\t1f f (/a)\n\napp 7 2.?: cycles\n\t2f g (/a)\n\n"
        self.assertEqual(self.fold(self.write("in", text)), {"app;f": 1})
        self.assertIn("2 lines cannot be read; the first is line 4", self.stderr)

    def test_the_header_names_the_host(self):
        text = "# ========\n# hostname : web3\n# ========\n#\napp 7 1.0: cycles:\n\t1f f (/a)\n\n"
        self.assertEqual(self.read(text, "--root=host"), {"web3;f": 1})
