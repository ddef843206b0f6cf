"""Writes the TIFFs in this folder with GDAL, through rasterio. A sample is 3 * column + 5 * row."""

from pathlib import Path

import numpy as np
import rasterio

ROWS, COLUMNS = np.mgrid[:18, :20]
RAMP = 3 * COLUMNS + 5 * ROWS
TILES = {"tiled": True, "blockxsize": 16, "blockysize": 16}
PLACE = {"crs": "EPSG:32633", "transform": rasterio.Affine(10, 0, 500_000, 0, -30, 4_000_000)}


def create(name, dtype, count=1, **options):
    return rasterio.open(Path(__file__).with_name(name), "w", "GTiff", 20, 18, count, dtype=dtype, **(PLACE | options))


with create("masked.tif", "float32", compress="deflate", predictor=3, bigtiff="yes", **TILES) as out:
    out.write(RAMP, 1)
    out.write_mask(COLUMNS < 19)
    out.build_overviews([2])
with create("sparse.tif", "int16", compress="lzw", predictor=2, endianness="big", nodata=-1, sparse_ok=True, **TILES) as out:
    out.write(np.where(COLUMNS < 16, RAMP, -1), 1)
    out.scales, out.offsets = [0.5], [100]
with create("planar.tif", "uint8", 4, compress="lzw", predictor=2, interleave="band", photometric="rgb", alpha="yes", **TILES) as out:
    out.write(np.array([RAMP, RAMP + 1, RAMP + 2, 255 * (COLUMNS < 19)]))
with create("fax.tif", "uint8", compress="ccittfax4", nbits=1) as out:
    out.write(RAMP // 8 % 2, 1)
with create("degrees.tif", "uint8", compress="packbits", crs="EPSG:4326", transform=rasterio.Affine(1e-3, 0, 7, 0, -1e-3, 60.009)) as out:
    out.write(RAMP, 1)
