"""Names from Go's own tables."""
from built_programs import ALONE, BuiltPrograms


class Go(BuiltPrograms):
    def stacks(self, module_data, flags=ALONE):
        """C code comes first, and the table, as Go 1.26 writes it, does not say where Go's starts."""
        self.write("go.s", f"""c_code: .fill 32,1,0x90; text: .fill 64,1,0x90
            .section .gopclntab,"a"; table: .long 0xfffffff1; .byte 0,0,1,8; .quad 2, 0, 0, names-table, 0, 0, 0, index-table
            names: .asciz "main.a", "main.b"; index: .long 0, a-index, 32, b-index, 64; a: .long 0, 0; b: .long 32, 7
            .data; .balign 8; .quad table; .fill 19,8,0; .quad {module_data}
            """)
        self.shell(f"gcc {flags} -s go.s -o app")
        return self.fold(self.capture("/app", [0x401004, 0x401024, 0x401024]), "-s", "app")

    def test_the_start_of_the_text_comes_from_the_module_data(self):
        for flags in ALONE, "-nostdlib -shared":
            self.assertEqual(self.stacks("text, text+64, text", flags), {"app;[app]": 1, "app;main.a": 2})

    def test_no_names_if_that_disagrees_with_the_table(self):
        self.assertEqual(self.stacks("text, text+64, c_code"), {"app;[app]": 3})
        self.assertIn(".gopclntab", self.stderr)
