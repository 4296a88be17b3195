"""Makes the pictures that the decoding tests read.

    pip install pillow pillow-heif imagecodecs tifffile numpy
    python make.py

Each file in cards/ shows the same card, however it is stored: red, green, blue and mid grey quarters. A
name with "grey" shows its luma. The files in textures/ show one busy picture. Those in frames/ are black,
and try the limits on a picture's frames.
"""

import io
import struct
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
import pillow_heif
import tifffile
from numpy.typing import NDArray
from PIL import Image

Array = NDArray[Any]

HERE = Path(__file__).parent
CARDS = HERE / "cards"
TEXTURES = HERE / "textures"
FRAMES = HERE / "frames"
QUARTERS = np.array([[[200, 60, 50], [60, 160, 80]], [[50, 80, 190], [128, 128, 128]]], np.uint8)
FILL_ORDER = 0x010A
ORIENTATION = 0x0112
EXIF_DIRECTORY = 0x8769
# What stores an upright picture so that each EXIF orientation restores it.
STORING = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}
SRGB_TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])


def undated(profile: bytes) -> bytes:
    return profile[:24] + struct.pack(">6H", 2000, 1, 1, 0, 0, 0) + profile[36:]


WIDE_PROFILE = undated(imagecodecs.cms_profile("adobergb"))


def card(width: int = 96, height: int = 64) -> Array:
    return QUARTERS.repeat(height // 2, 0).repeat(width // 2, 1)


def transparent(rgb: Array) -> Array:
    """The grey quarter is left to the ground, over a colour that must not show."""
    rgba = np.dstack([rgb, np.full(rgb.shape[:2], 255, np.uint8)])
    rgba[(rgb == 128).all(2)] = (255, 0, 255, 0)
    return rgba


def wide_gamut(rgb: Array) -> Array:
    srgb = imagecodecs.cms_profile("srgb")
    return np.asarray(imagecodecs.cms_transform(rgb, srgb, WIDE_PROFILE, colorspace="rgb", outcolorspace="rgb"))


def bt2020_pq(rgb: Array) -> Array:
    """Ten bits, with white at 203 cd/m²."""
    light = ((rgb / 255 + 0.055) / 1.055) ** 2.4 @ SRGB_TO_BT2020.T * 203 / 10_000
    power = light ** (1305 / 8192)
    signal = ((107 + 2413 * power) / (128 + 2392 * power)) ** (2523 / 32)
    return np.asarray(np.round(signal * 1023), np.uint16)


def exif(orientation: int) -> bytes:
    tags = Image.Exif()
    tags[ORIENTATION] = orientation
    return tags.tobytes()


def encoded(image: Image.Image, kind: str, **options: Any) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def make_common(suffix: str, **options: Any) -> None:
    """What most formats can hold."""
    image = Image.fromarray(card())
    image.save(CARDS / f"plain.{suffix}", **options)
    image.convert("L").save(CARDS / f"grey.{suffix}", **options)
    image.transpose(STORING[7]).save(CARDS / f"turned.{suffix}", exif=exif(7), **options)
    Image.fromarray(wide_gamut(card())).save(CARDS / f"wide-gamut.{suffix}", icc_profile=WIDE_PROFILE, **options)
    if suffix != "jpg":
        Image.fromarray(transparent(card())).save(CARDS / f"transparent.{suffix}", **options)


def make_animations() -> None:
    first = Image.fromarray(transparent(card()))
    second = first.transpose(Image.Transpose.ROTATE_180)
    for suffix in ["gif", "png", "webp", "avif"]:
        first.save(CARDS / f"animated.{suffix}", save_all=True, append_images=[second], quality=95)
    Image.fromarray(card()).save(CARDS / "interlaced.gif", interlace=True)


def make_jpegs() -> None:
    image = Image.fromarray(card())
    for orientation, storing in STORING.items():
        image.transpose(storing).save(CARDS / f"turned-{orientation}.jpg", exif=exif(orientation), quality=95)
    image.save(CARDS / "progressive.jpg", progressive=True, quality=95)
    image.save(CARDS / "rgb.jpg", keep_rgb=True, quality=95)
    inks = image.convert("CMYK")
    inks.save(CARDS / "cmyk.jpg", quality=95)
    ycck = imagecodecs.jpeg8_encode(255 - np.asarray(inks), 95, colorspace="CMYK", outcolorspace="YCCK")
    (CARDS / "ycck.jpg").write_bytes(ycck)
    plain = encoded(image, "JPEG", quality=95)
    (CARDS / "motion.jpg").write_bytes(plain + b"\0\0\0\x18ftypmp42" + bytes(range(256)))
    # Motion JPEG leaves out the standard Huffman tables.
    (CARDS / "implied-tables.jpg").write_bytes(plain[: plain.index(b"\xff\xc4")] + plain[plain.index(b"\xff\xda") :])

    camera = Image.Exif()
    camera[EXIF_DIRECTORY] = {0xA001: 0xFFFF, 0xA005: {1: "R03"}}
    Image.fromarray(wide_gamut(card())).save(CARDS / "camera-adobe-rgb.jpg", exif=camera.tobytes(), quality=95)

    # Ultra HDR lists a gain map beside the picture, as cameras list a preview.
    def with_second(second: Image.Image, kind: int) -> bytes:
        file = encoded(image, "MPO", save_all=True, append_images=[second], quality=95)
        entry = file.index(b"MPF\0") + 4 + 50 + 16  # past the directory and the first picture's entry
        return file[:entry] + struct.pack("<L", kind) + file[entry + 4 :]

    small = image.resize((48, 32), Image.Resampling.NEAREST)
    (CARDS / "gain-map.jpg").write_bytes(with_second(small.convert("L"), 0))
    (CARDS / "with-preview.jpg").write_bytes(with_second(small, 0x010001))
    (CARDS / "with-padded-preview.jpg").write_bytes(with_second(small.crop((0, -8, 48, 40)), 0x010001))


def make_pngs() -> None:
    (CARDS / "16-bit.png").write_bytes(imagecodecs.png_encode(card().astype(np.uint16) * 257))
    Image.fromarray(card()).quantize(4).save(CARDS / "palette.png")
    Image.fromarray(transparent(card())).convert("LA").save(CARDS / "grey-transparent.png")


def make_tiffs() -> None:
    def write(name: str, samples: Array, **options: Any) -> None:
        options = {"photometric": "rgb", "compression": "zlib", "metadata": None} | options
        tifffile.imwrite(CARDS / f"{name}.tif", samples, **options)

    rgb = card(40, 24)
    image = Image.fromarray(rgb)
    wide = rgb.astype(np.uint16) * 256 + 100
    write("uncompressed", rgb, compression=None, rowsperstrip=5)
    write("uncompressed-16-bit-big-endian", wide, compression=None, byteorder=">")
    write("16-bit", wide, predictor=True)
    write("lzw-differenced", rgb, compression="lzw", predictor=True, rowsperstrip=7)
    write("lzw-16-bit", wide, compression="lzw", predictor=True)
    write("lzw-16-bit-big-endian", wide, compression="lzw", predictor=True, byteorder=">")
    write("lzw-tiled", rgb, compression="lzw", predictor=True, tile=(16, 16))
    write("zstd", rgb, compression="zstd", predictor=True, rowsperstrip=7)
    image.convert("LAB").save(CARDS / "lab.tif", compression="tiff_lzw")
    lab = tifffile.imread(CARDS / "lab.tif")
    write("lab-16-bit-planar", lab.transpose(2, 0, 1) * np.uint16(256), photometric="cielab", planarconfig="separate")
    write("lab-extra-channel", np.dstack([lab, lab[..., 0]]), photometric="cielab", extrasamples=["unspecified"])
    write("lab-unsigned", lab ^ np.array([0, 128, 128], np.uint8), photometric="icclab", predictor=True)
    write("float", (rgb / 255).astype(np.float32), predictor=True)
    counted = rgb.astype(np.float32)
    counted[12, 20] = 255
    write("float-to-255", counted)
    write("half-float", (rgb / 255).astype(np.float16))
    write("big-tiled", rgb, bigtiff=True, tile=(16, 16))
    write("planar", rgb.transpose(2, 0, 1), planarconfig="separate", rowsperstrip=7)
    write("planar-tiled", rgb.transpose(2, 0, 1), planarconfig="separate", tile=(16, 16))
    write("jpeg", card(), compression="jpeg", compressionargs={"level": 95}, tile=(32, 32))
    # libtiff keeps the tables apart from the strips.
    Image.fromarray(card()).save(CARDS / "jpeg-strips.tif", compression="jpeg", quality=95, strip_size=96 * 3 * 24)
    rgba = transparent(rgb)
    write("premultiplied", rgba * (rgba[..., 3:] > 0), extrasamples=["assocalpha"])
    write("extra-channel", np.dstack([rgb, rgb[..., 0]]), extrasamples=["unspecified"])
    write("extra-channel-differenced", np.dstack([rgb, rgb[..., 0]]), extrasamples=["unspecified"], predictor=True)
    write("grey-white-is-zero", 255 - np.asarray(image.convert("L")), photometric="miniswhite")
    indexed = image.quantize(4)
    indexed.save(CARDS / "palette.tif")
    colours = np.zeros((3, 256), np.uint16)
    colours[:, :4] = np.reshape(indexed.getpalette() or [], (-1, 3))[:4].T * 257
    write("palette-big-endian", np.asarray(indexed), photometric="palette", colormap=colours, byteorder=">")
    image.save(CARDS / "reversed-bits.tif", compression="tiff_lzw", tiffinfo={FILL_ORDER: 2})
    image.convert("CMYK").save(CARDS / "cmyk.tif", compression="packbits")


def make_heifs() -> None:
    image = Image.fromarray(card())
    Image.fromarray(card(160, 96)).save(CARDS / "grid.heic", tile_size=64, quality=90)
    Image.fromarray(card(50, 34)).save(CARDS / "cropped.heic", quality=90)
    Image.fromarray(card(192, 128)).save(CARDS / "with-thumbnail.heic", thumbnails=[96], quality=90)
    image.save(CARDS / "video-range.heic", quality=90, matrix_coefficients=1, full_range_flag=0)
    deep = pillow_heif.from_bytes("RGB;16", image.size, (card().astype("<u2") * 257).tobytes())
    deep.save(CARDS / "10-bit-422.heic", quality=90, chroma=422)
    # EXIF alone asks for a turn: once rightly, and once left over from before the pixels were turned.
    for name, stored in [("turned-by-exif", image.transpose(STORING[6])), ("stale-exif", image)]:
        tags = Image.Exif()
        tags[ORIENTATION] = 1
        tags[EXIF_DIRECTORY] = {0xA002: 64, 0xA003: 96}
        file = encoded(stored, "HEIF", exif=tags.tobytes(), quality=90)
        upright, turned = (struct.pack(">HHLH", ORIENTATION, 3, 1, value) for value in (1, 6))
        assert upright in file and b"irot" not in file
        (CARDS / f"{name}.heic").write_bytes(file.replace(upright, turned))
    twelve = imagecodecs.avif_encode(card().astype(np.uint16) * 16, 90, bitspersample=12)
    (CARDS / "12-bit.avif").write_bytes(twelve)
    hdr = imagecodecs.avif_encode(bt2020_pq(card()), 90, bitspersample=10, primaries=9, transfer=16, matrix=9)
    (CARDS / "hdr.avif").write_bytes(hdr)


def make_jxls() -> None:
    luma = np.asarray(Image.fromarray(card()).convert("L"))
    turned = encoded(Image.fromarray(card()).transpose(STORING[6]), "JPEG", exif=exif(6), quality=95)
    files = {
        "lossy": imagecodecs.jpegxl_encode(card(), distance=0.5, usecontainer=True),
        "transparent": imagecodecs.jpegxl_encode(transparent(card()), lossless=True),
        "grey": imagecodecs.jpegxl_encode(luma, lossless=True),
        "turned-from-jpeg": imagecodecs.jpegxl_encode_jpeg(turned),
    }
    for name, content in files.items():
        (CARDS / f"{name}.jxl").write_bytes(content)


def bit_fields(*fields: tuple[int, int]) -> bytes:
    """Each is a value and its length in bits, least significant first."""
    number = length = 0
    for value, bits in fields:
        number |= value << length
        length += bits
    return number.to_bytes(-(-length // 8), "little")


def jxl_frame(width: int, height: int, side: int, slot: int | None, is_patch: bool) -> bytes:
    """Black and lossless, on a square picture. It is kept in `slot`, or is the last (ISO/IEC 18181-1)."""

    def dimension(value: int) -> list[tuple[int, int]]:
        ranges = enumerate([(0, 8), (256, 11), (2304, 14), (18_688, 30)])
        return next([(index, 2), (value - start, bits)] for index, (start, bits) in ranges if value - start < 1 << bits)

    covers = min(width, height) >= side
    modular_in_groups_of_1024 = [(0, 1), (2 * is_patch, 2), (1, 1), (0, 5), (3, 2)]
    size = [*dimension(width), *dimension(height)]
    if is_patch:
        use = [(1, 1), *size, (slot or 0, 2), (1, 1)]
    else:
        keeping = [(1, 1)] if slot is None else [(0, 1), (slot, 2), (0, covers)]
        use = [(0, 2), (1, 1), (0, 20), *size, (0, 2 if covers else 4), *keeping]
    no_name_filters_or_permutation = (0, 11)
    header = bit_fields(*modular_in_groups_of_1024, *use, no_name_filters_or_permutation)

    # Each code has the one symbol 0, which takes no bits.
    code, group = [(1, 1), (0, 5)], (3, 4)
    sections = [bit_fields((3, 2), (2, 4), *code, (0, 1), *code, group)]
    coarse, fine = (-(-width // size) * -(-height // size) for size in (8192, 1024))
    if fine > 1:
        sections += [b""] * (coarse + 1) + [bit_fields(group)] * fine
    return header + bit_fields(*((len(section) << 2, 12) for section in sections)) + b"".join(sections)


def jxl_layers(side: int, hidden: list[tuple[int, int]], last: tuple[int, int], are_patches: bool = False) -> bytes:
    """A square picture with frames of these sizes. A patch is kept at its own size, and a layer at the picture's."""
    square = [(0, 1), (2, 2), (side - 1, 18), (1, 3)]
    srgb_of_8_bits = [(0, 5), (1, 1), (0, 3), (1, 1), (0, 2), (1, 1)]
    frames = [jxl_frame(*size, side, (index + 1) % 4, are_patches) for index, size in enumerate(hidden)]
    return b"".join([b"\xff\x0a", bit_fields(*square, *srgb_of_8_bits), *frames, jxl_frame(*last, side, None, False)])


def make_frames() -> None:
    files = {
        "overhanging": jxl_layers(64, [(100, 100)], (300, 200)),
        "layers": jxl_layers(64, [(64, 64)] * 8, (64, 64)),
        "huge-frame": jxl_layers(64, [], (12_000, 12_000)),
        "huge-patches": jxl_layers(64, [(8000, 8000)] * 3, (64, 64), are_patches=True),
        "huge-layers": jxl_layers(8000, [(8000, 8000)] * 3, (8000, 8000)),
        "endless-layers": jxl_layers(8, [(8, 8)] * 1001, (8, 8)),
    }
    for name, content in files.items():
        (FRAMES / f"{name}.jxl").write_bytes(content)
    for suffix in ["heic", "avif"]:
        Image.new("RGB", (256, 128)).save(FRAMES / f"plain.{suffix}")


def make_raws() -> None:
    """Each has black sensor data."""
    stored = Image.fromarray(card()).transpose(STORING[6])
    sensor = np.zeros((24, 16), np.uint16)
    turned = (ORIENTATION, "H", 1, 6, True)
    for name, compression, minor in [("preview", "jpeg", 4), ("jxl-preview", "jpegxl_dng", 7)]:
        with tifffile.TiffWriter(CARDS / f"{name}.dng") as file:
            version = (0xC612, "B", 4, (1, minor, 0, 0), True)
            file.write(np.zeros((12, 8, 3), np.uint8), subfiletype=1, subifds=2, extratags=[turned, version])
            file.write(sensor, photometric="cfa")
            file.write(np.asarray(stored), subfiletype=1, compression=compression, compressionargs={"level": 95})
    with tifffile.TiffWriter(CARDS / "thumbnail-only.nef") as file:
        file.write(np.asarray(stored)[::2, ::2], subfiletype=1, subifds=1, extratags=[turned])
        file.write(sensor, photometric="cfa")
    preview = encoded(stored, "JPEG", exif=exif(6), quality=95)
    header = b"FUJIFILMCCD-RAW ".ljust(84, b"\0") + struct.pack(">4L", 100, len(preview), 0, 0)
    (CARDS / "preview.raf").write_bytes(header + preview + sensor.tobytes())


def make_textures() -> None:
    """Smooth colours under noise, at a size that fills no block evenly."""
    random = np.random.default_rng(1)
    coarse = Image.fromarray(random.integers(60, 200, (3, 4, 3), np.uint8))
    smooth = np.asarray(coarse.resize((139, 107), Image.Resampling.BICUBIC))
    noise = random.normal(0, 1, (107, 139, 1)) * np.linspace(0, 24, 139)[:, None]
    image = Image.fromarray(np.clip(smooth + noise, 0, 255).astype(np.uint8))
    image.save(TEXTURES / "420.jpg")
    image.save(TEXTURES / "422-restarts.jpg", subsampling=1, restart_marker_blocks=5)
    image.save(TEXTURES / "444-full-blocks.jpg", subsampling=0, quality=99)
    image.save(TEXTURES / "own-tables.jpg", optimize=True, quality=95)
    image.save(TEXTURES / "progressive.jpg", progressive=True)
    image.save(TEXTURES / "progressive-restarts.jpg", progressive=True, restart_marker_rows=1)
    image.convert("L").save(TEXTURES / "grey.jpg", subsampling=2)
    # Pillow's own resizing, down one axis and up the other.
    source = Image.fromarray(random.integers(0, 256, (21, 61, 3), np.uint8))
    source.save(HERE / "noise.png")
    source.resize((23, 37), Image.Resampling.BILINEAR).save(HERE / "noise-resized.png")
    source.resize((62, 20), Image.Resampling.BILINEAR).save(HERE / "noise-flattened.png")
    source.resize((49, 17), Image.Resampling.BICUBIC).crop((18, 2, 32, 16)).save(HERE / "noise-centre.png")
    # Sixteen steps from black to white, 16 times as long as they are broad.
    panorama = Image.fromarray((np.arange(16, dtype=np.uint8) * 17).repeat(16)[None].repeat(16, 0))
    panorama.save(HERE / "panorama.png")
    panorama.transpose(STORING[8]).save(HERE / "panorama-turned.png", exif=exif(8))
    panorama.transpose(STORING[5]).save(HERE / "panorama-tall.png")


def main() -> None:
    pillow_heif.register_heif_opener()
    for folder in [CARDS, TEXTURES, FRAMES]:
        folder.mkdir(exist_ok=True)
    for suffix in ["jpg", "webp", "heic", "avif"]:
        make_common(suffix, quality=95)
    make_common("png")
    make_common("tif", compression="tiff_lzw")
    Image.fromarray(card()).save(CARDS / "lossless.webp", lossless=True)
    make_animations()
    make_jpegs()
    make_pngs()
    make_tiffs()
    make_heifs()
    make_jxls()
    make_frames()
    make_raws()
    make_textures()


if __name__ == "__main__":
    main()
