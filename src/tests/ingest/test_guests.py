"""Samples of guest machines, which only a host with KVM can record."""
import struct

from capture_writer import TEXT, Capture, at, perf_map
from support import Case

GUEST_KERNEL, GUEST_USER = 4, 5
STACKS = {"qemu;[guest];guest_work": 3, "qemu;[guest];[unknown]": 5, "qemu;vcpu_loop;host_work": 7}


def kallsyms(name):
    return f"{TEXT:x} T _text\n{TEXT + 0x100:x} T {name}\n{TEXT + 0x200:x} T _etext\n"


def guest_sample(capture, mode, address, **options):
    capture.sample(chain=[], exact=address, **options)
    record = capture.records.pop()
    capture.records.append(record[:4] + struct.pack("<H", mode) + record[6:])


class Guests(Case):
    def setUp(self):
        super().setUp()
        self.capture = Capture().event().process(name="qemu")
        self.capture.kernel()
        # Both addresses mean something in the host too.
        guest_sample(self.capture, GUEST_KERNEL, TEXT + 0x110, period=3)
        guest_sample(self.capture, GUEST_USER, at(0)[0], period=5)
        self.capture.sample(at(0), [TEXT + 0x110], period=7)
        self.write("perf.data", self.capture)
        self.write("perf-7.map", perf_map("vcpu_loop"))
        self.write("kallsyms", kallsyms("host_work"))
        self.write("vm/symbols", kallsyms("guest_work"))

    def test_each_kernel_has_its_own_names(self):
        self.assertEqual(self.fold("--guest-kallsyms", "vm/symbols"), STACKS)

    def test_the_host_never_names_a_guest(self):
        stacks = self.fold("--kallsyms", "kallsyms")
        self.assertEqual(stacks["qemu;[guest];[guest.kernel.kallsyms]"], 3)
        self.assertIn("--guest-kallsyms FILE", self.stderr)

    def test_a_stored_profile_keeps_names_or_gets_them_later(self):
        self.coldflame("export", "--guest-kallsyms", "vm/symbols", "-o", "named.cfp")
        self.coldflame("export", "-o", "bare.cfp")
        self.assertEqual(self.fold("named.cfp"), STACKS)
        self.assertEqual(self.fold("bare.cfp", "--guest-kallsyms", "vm/symbols"), STACKS)

    def test_a_pack_keeps_the_two_apart(self):
        self.coldflame("pack", "perf.data", "--guest-kallsyms", "vm/symbols", "-o", "vm/pack.tar.zst")
        self.assertEqual(self.fold("vm/pack.tar.zst"), STACKS)

    def test_several_guests_are_warned_of(self):
        guest_sample(self.capture, GUEST_KERNEL, TEXT + 0x110, pid=8)
        self.write("perf.data", self.capture)
        self.fold("--guest-kallsyms", "vm/symbols")
        self.assertRegex(self.stderr, "2 guests.*--pids")
        self.assertEqual(self.fold("--guest-kallsyms", "vm/symbols", "--pids", "7"), STACKS)
        self.assertNotIn("guests", self.stderr)
