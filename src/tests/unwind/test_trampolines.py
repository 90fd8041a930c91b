"""Returns into a trampoline."""
from hardware_records import A, MAIN, PROGRAM, Records


class Trampolines(Records):
    def test_only_a_trampoline_is_returned_to_at_its_first_byte(self):
        for arch, machine, name in [("x86_64", 62, "__restore_rt"), ("aarch64", 183, "__kernel_rt_sigreturn"),
                                    ("riscv64", 243, "__vdso_rt_sigreturn"), ("x86_64", 62, "runtime.sigreturn.abi0")]:
            functions = [(function, bytes(32)) for function in ("before", name, "aborts", "after")]
            capture = self.with_program(functions, arch, machine)
            for _ in range(200):
                for address in 0x1020, 0x1060:
                    capture.sample([A, PROGRAM + address, MAIN])
            self.assertEqual(self.stacks(capture, "-s", "bin"), {f"app;main;{name};a": 200, "app;main;aborts;a": 200})
