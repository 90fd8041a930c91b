"""annotate shows each instruction at its own address, as what it is or as undecoded."""
from built_programs import ALONE, BuiltPrograms

# Bytes from Intel's and AMD's manuals, so that an older assembler will do.
COMMON = {"vpdpbusd": "62 f2 6d 48 50 d9", "vptestnmb": "62 f2 76 28 26 4c 24 01", "kmovd": "c5 fb 93 c1",
          "vpternlogd": "62 f3 6d 28 25 98 01 01 00 00 de", "vaddph": "62 f5 6c 48 58 d9", "vgf2p8affineqb": "c4 e3 e9 ce d9 07",
          "vprotd": "8f e8 78 c2 d1 03", "bextr": "8f ea 78 10 c1 01 02 03 04", "serialize": "0f 01 e8", "rdpid": "f3 0f c7 f8",
          "tpause": "66 0f ae f1", "cldemote": "0f 1c 00", "movdiri": "0f 38 f9 44 24 08", "hreset": "f3 0f 3a f0 c0 01",
          "ptwrite": "f3 0f ae 20", "extrq": "66 0f 78 c0 01 02", "test": "66 f7 00 01 02", "vzeroupper": "c5 f8 77"}
ONLY_64 = {"tdpbssd": "c4 e2 63 5e ca", "mov": "d5 18 b8 01 02 03 04 05 06 07 08", "imul": "d5 d8 af 04 24",
           "jmpabs": "d5 00 a1 01 02 03 04 05 06 07 08", "add": "62 f4 7c 18 81 c1 01 02 03 04", "sub": "62 f4 7d 18 81 e9 01 02",
           "shld": "62 f4 7c 0c 24 c8 03", "push2": "62 f4 7c 18 ff f1"}
ONLY_32 = {"bound": "62 00", "les": "c4 00", "lea": "67 8d 06 01 02", "aad": "d5 0a"}


class Instructions(BuiltPrograms):
    def check(self, instructions, flags):
        code = [(name, bytes.fromhex(digits)) for name, digits in {**instructions, "ret": "c3"}.items()]
        body = "".join(f".byte {','.join(map(str, data))}\n" for _, data in code)
        self.write("p.s", f".type f,@function\nf:\n{body}.size f,.-f\n")
        self.shell(f"gcc {flags} {ALONE} -Wl,-Ttext-segment=0x400000 p.s -o app")
        addresses = [self.symbols("app")["f"]]
        for _, data in code[:-1]:
            addresses.append(addresses[-1] + len(data))
        rows = self.json("annotate", "f", self.capture("/app", addresses), "-s", "app")["instructions"]
        self.assertEqual([(int(row["address"], 16), row["samples"]) for row in rows], [(address, 1) for address in addresses])
        for row, (name, data) in zip(rows, code):
            self.assertRegex(row["text"], rf"^({name}|\(undecoded\) {data.hex(' ')}$)")
        self.assertRegex(rows[-1]["text"], "^ret")

    def test_x86_64(self):
        self.check({**COMMON, **ONLY_64}, "")

    def test_i386(self):
        self.check({**COMMON, **ONLY_32}, "-m32")
