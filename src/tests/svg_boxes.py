"""Reads the boxes of an SVG graph."""
import xml.etree.ElementTree as ET

from support import Case

SVG = "{http://www.w3.org/2000/svg}"


def folded(weights):
    return "".join(f"{stack} {weight}\n" for stack, weight in weights.items())


class Graphs(Case):
    def boxes(self, *arguments):
        """The tooltip and rectangle of each frame."""
        root = ET.fromstring(self.coldflame(*arguments))
        return [(g[0].text, {name: value if name in ("fill", "stroke", "stroke-dasharray") else float(value)
                             for name, value in g[1].attrib.items()})
                for g in root.iter(SVG + "g") if len(g) and g[0].tag == SVG + "title"]

    def named(self, *arguments):
        return {tip.split(" (")[0]: {**box, "tip": tip} for tip, box in self.boxes(*arguments)}
