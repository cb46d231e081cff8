"""The chart of docs/performance.md: the library's time beside its peers', as SVG."""

from html import escape

# A title, the suite, the workload, and each contender's label.
GROUPS = (
    ("Histogram, linear bins", "histograms", "normal",
     {"assay": "assay", "xtensor": "xt::histogram", "boost": "Boost.Histogram"}),
    ("Histogram, logarithmic bins", "histograms", "log", {"assay": "assay", "boost": "Boost.Histogram"}),
    ("Uniform floats", "sampling", "float", {"assay": "assay", "random123": "Random123", "mt19937": "std::mt19937"}),
    ("Gathering short ranges", "gathering", "flat, 512 examples", {"assay": "assay", "loop": "a memcpy for each"}),
    ("Gathering them sorted by key", "gathering", "sorted, 512 examples",
     {"assay": "assay", "loop": "a std::sort for each"}),
)
SUITES = {suite for _, suite, _, _ in GROUPS}
WIDTH, LEFT, LONGEST, PITCH = 640, 160, 360, 22


def chart(native):
    """`native` has that build's times by suite. Each group is scaled to its slowest contender."""
    y = 24
    parts = [f'<text x="10" y="{y}">Nanoseconds per element on one thread; shorter is better</text>']
    for title, suite, workload, labels in GROUPS:
        times = {who: native[suite][workload][who] for who in labels}
        y += PITCH + 12
        parts.append(f'<text x="10" y="{y}" font-weight="bold">{title}</text>')
        for who, time in times.items():
            y += PITCH
            length = round(LONGEST * time / max(times.values()))
            ratio = "" if who == "assay" else f" ({time / times['assay']:.1f}×)"
            colour = "#3b6fb6" if who == "assay" else "#a9b1bd"
            parts += [f'<text x="{LEFT - 8}" y="{y}" text-anchor="end">{escape(labels[who])}</text>',
                      f'<rect x="{LEFT}" y="{y - 13}" width="{length}" height="16" fill="{colour}"/>',
                      f'<text x="{LEFT + length + 6}" y="{y}">{time:.2f}{ratio}</text>']
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + 16}" '
                      'font-family="sans-serif" font-size="13" fill="#1c2430">',
                      '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>", ""])
