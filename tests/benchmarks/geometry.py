"""Frame times of drags, components and k-means beside scikit-learn, and how often clusters are reported.

python -m tests.benchmarks.geometry [frames] [speed] [rates]
"""

import sys
import time

import numpy as np
from PySide6.QtCore import QPointF
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

from desktopml.engine.analyses.explore.components import noise_level, principal_components
from desktopml.engine.analyses.explore.kmeans import kmeans
from desktopml.views.points import PointsOptions
from tests.clouds import NOISES, blobs, cloud_space, clustering
from tests.gui.driver import Driver, process_events, send_mouse

FRAMES = 80
TABLES = 10
NOISE_SHAPES = ((8, 2), (30, 1), (30, 2), (200, 2), (1000, 3), (60, 10), (6, 2000), (40, 2000))
# Rows, columns, clusters, standard deviations between centres.
CLUSTERED = ((15, 2, 3, 10), (30, 2, 3, 6), (150, 2, 3, 6), (150, 2, 3, 4), (200, 6, 5, 8), (60, 2000, 3, 25))


def milliseconds(work):
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def frames():
    with Driver.start() as driver:
        driver.session.edit_options("", PointsOptions(source="moons", count=5000))
        for topic, place in (("neighbours", (-0.55, 1.1)), ("pair", (1, 4)), ("rules", (3, 2))):
            view = driver.show("geometry", topic).pages[topic].chart_views()[-1]
            start = QPointF(view.frame.point(*place))

            def frame(angle, view=view, start=start):
                send_mouse(view, "move", start + 60 * QPointF(np.cos(angle) - 1, np.sin(angle)))
                # The first round lays the page out, and the second paints it.
                process_events()
                process_events()

            send_mouse(view, "press", start)
            before = view.chart
            times = [milliseconds(lambda angle=angle: frame(angle)) for angle in np.linspace(0.1, 6, FRAMES)]
            assert view.chart is not before
            send_mouse(view, "release", start)
            print(
                f"drag in {topic}: median {np.median(times):.1f} ms, 95th percentile {np.quantile(times, 0.95):.1f} ms"
            )


def speed():
    random = np.random.default_rng(0)
    space = cloud_space(random.normal(size=(60, 20_000)))
    own = milliseconds(lambda: principal_components(space.terms))
    peer = milliseconds(lambda: PCA().fit_transform(space.terms))
    components = principal_components(space.terms)
    noise = milliseconds(lambda: noise_level(space, components))
    print(f"components of 60 x 20,000: {own:.0f} ms (scikit-learn {peer:.0f} ms); their noise level {noise:.0f} ms")
    points = blobs(random, 150, 4, 3, 4)
    own = milliseconds(lambda: [kmeans(points, k) for k in range(2, 9)])
    peer = milliseconds(lambda: [KMeans(k, n_init=100).fit(points) for k in range(2, 9)])
    print(f"k-means of 150 x 4, k = 2 to 8, 100 starts: {own:.0f} ms (scikit-learn {peer:.0f} ms)")


def rates():
    for name, draw in NOISES.items():
        tables = (
            draw(np.random.default_rng([seed, *shape]), shape) for shape in NOISE_SHAPES for seed in range(TABLES)
        )
        found = [clustering(table).suggested_k > 1 for table in tables]
        print(f"noise, {name}: clusters reported in {sum(found)} of {len(found)} tables", flush=True)
    for rows, columns, k, apart in CLUSTERED:
        tables = (blobs(np.random.default_rng(seed), rows, columns, k, apart) for seed in range(TABLES))
        right = sum(clustering(table).suggested_k == k for table in tables)
        print(f"{k} clusters {apart} deviations apart, {rows} x {columns}: right in {right} of {TABLES} tables")


if __name__ == "__main__":
    for part in (frames, speed, rates):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
