"""One fresh recording, printed by perf script with different fields."""
from recording import Live


class ScriptText(Live):
    def test_the_choice_of_fields_changes_no_stack(self):
        self.build_shop()
        choices = ["-F comm,ip,sym", "-F comm,tid,event,ip,sym,dso", "-F comm,pid,cpu,misc,period,ip,sym,symoff",
                   "-F +misc,+addr,+flags,+insn --ns --header --show-switch-events --show-mmap-events --show-task-events"]
        for options in "-g", "":
            self.record("./shop 20", f"{options} -d --sample-cpu --switch-events", event="cpu-clock:u -c 500000")
            expected = {stack: weight // 500000 for stack, weight in self.perf_script().items()}
            self.assertGreater(len(expected), 2)
            for choice in choices:
                self.shell(f"perf script --no-inline {choice} >text")
                self.assertEqual(self.count("--strict", "text"), expected, (options, choice))
