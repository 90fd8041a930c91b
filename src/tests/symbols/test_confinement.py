"""Paths from a capture or from debug information stay where the user said, and open no special file."""
import os

from built_programs import ALONE, SOURCE, BuiltPrograms

NAMED = {"app;work;inner": 1}


class Roots(BuiltPrograms):
    def setUp(self):
        super().setUp()
        self.build("private/app")
        self.work = [self.symbols("private/app")["work"]]
        os.makedirs("root/srv")

    def test_dots_and_links_do_not_leave_the_root(self):
        os.symlink(os.path.abspath("private/app"), "root/srv/app")
        os.symlink("../../private", "root/srv/up")
        os.symlink("loop", "root/loop")
        for path in "/../private/app", "/srv/app", "/srv/up/app", "/srv/../../private/app", "/loop/app":
            capture = self.capture(path, self.work)
            self.assertEqual(self.fold(capture, "--symfs", "root"), {"app;[app]": 1}, path)
            self.coldflame("pack", capture, "--symfs", "root", "-o", "p.tar.zst")
            self.assertEqual(self.shell("tar tf p.tar.zst; rm p.tar.zst").split(), ["coldflame-pack.json", "perf.data"])

    def test_links_resolve_as_in_a_chroot(self):
        self.shell("mkdir root/opt; cp private/app root/opt; ln -s /opt root/srv/a; ln -s ../../../../opt/app root/srv/b")
        for path in "/srv/a/app", "/srv/b", "/../opt/app", "/srv/a/../opt/app":
            self.assertEqual(self.fold(self.capture(path, self.work), "--symfs", "root/"), NAMED, path)

    def test_a_debug_link_does_not_leave_the_root(self):
        self.shell("objcopy --only-keep-debug private/app private/x.debug; "
                   "objcopy -S --add-gnu-debuglink=private/x.debug private/app root/srv/app; ln -s $PWD/private root/srv/.debug")
        capture = self.capture("/srv/app", self.work)
        self.assertEqual(self.fold(capture, "--symfs", "root"), {"app;[app]": 1})
        self.shell("mkdir -p root$PWD; cp -r private root$PWD")
        self.assertEqual(self.fold(capture, "--symfs", "root"), NAMED)

    def test_split_dwarf_is_looked_for_in_the_root(self):
        self.shell(f"gcc -O1 -g -gsplit-dwarf -c p.c && gcc {ALONE} p.o -o root/srv/app")
        capture = self.capture("/srv/app", self.work)
        self.assertEqual(self.fold(capture, "--symfs", "root"), {"app;work": 1})
        self.shell("mkdir -p root$PWD; mv p.dwo root$PWD")
        self.assertEqual(self.fold(capture, "--symfs", "root"), NAMED)

    def test_no_fifo_is_opened_for_split_dwarf(self):
        self.shell(f"gcc -O1 -g -gsplit-dwarf -c p.c && gcc {ALONE} p.o -o private/app; rm p.dwo; "
                   "mkfifo p.dwo private/p.dwo private/app.dwp")
        self.assertEqual(self.fold(self.capture("/srv/app", self.work), "-s", "private/app"), {"app;work": 1})


class Sources(BuiltPrograms):
    def listing(self, named, *options):
        self.build("app", f'#line 1 "{named}"\n{SOURCE}')
        return self.coldflame("annotate", "work", self.capture("/srv/app", [self.symbols("app")["work"]]), *options)

    def test_a_packs_paths_are_not_followed(self):
        secret = os.path.abspath(self.write("private/notes.c", "SECRET\n" * 2))
        self.assertIn("SECRET", self.listing(secret, "-s", "app"))
        self.shell("mkdir unpacked")
        self.coldflame("pack", "c.data", "-s", "app", "-o", "p.tar.zst")
        self.shell("tar xf p.tar.zst -C unpacked")
        for arguments in (["p.tar.zst"], ["p.tar.zst", "--symfs", "/"], ["c.data", "-s", "p.tar.zst"],
                          ["c.data", "-s", "unpacked"]):
            listing = self.coldflame("annotate", "work", *arguments)
            self.assertNotIn("SECRET", listing)
            self.assertIn("--source-dir", listing)
            self.assertIn("SECRET", self.coldflame("annotate", "work", *arguments, "--source-dir", "private"))

    def test_a_source_that_was_read_is_not_replaced(self):
        source = os.path.abspath(self.write("work.c", "SOURCE\n" * 2))
        self.assertIn("SOURCE", self.listing(source, "-s", "app"))
        self.refuses("work.c", "annotate", "work", "c.data", "-s", "app", "-o", source)
        with open(source) as file:
            self.assertEqual(file.read(), "SOURCE\n" * 2)

    def test_a_given_binary_shows_only_source_code(self):
        self.assertNotIn("SECRET", self.listing(os.path.abspath(self.write("key", "SECRET\n" * 2)), "-s", "app"))

    def test_no_path_leaves_the_source_folder(self):
        self.write("private/notes.c", "SECRET\n" * 2)
        self.shell("mkdir src; ln -s $PWD/private src/link")
        for path in "/../private/notes.c", "/link/notes.c":
            self.assertNotIn("SECRET", self.listing(path, "-s", "app", "--source-dir", "src"))

    def test_lines_in_any_order(self):
        lines = [900, 3, 450, 1, 1000]
        self.write("text.c", "".join(f"line{number}\n" for number in range(1, 1001)))
        body = "".join(f".loc 1 {number}\nnop\n" for number in lines)
        self.write("p.s", f'.file 1 "text.c"\n.type f,@function\nf:\n{body}.size f,.-f\n')
        self.shell(f"gcc -g {ALONE} p.s -o app")
        listing = self.coldflame("annotate", "f", self.capture("/app", range(0x401000, 0x401005)), "-s", "app")
        self.assertEqual([line.split() for line in listing.splitlines() if "text.c" in line],
                         [[f"text.c:{n}", f"line{n}"] for n in lines])
