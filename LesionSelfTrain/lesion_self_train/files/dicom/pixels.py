"""Decode a DICOM file's pixels. pydicom does that, with this module as its plug-in for imagecodecs' decoders."""

import zlib
from typing import Any

import numpy as np
from pydicom import Dataset, uid
from pydicom.encaps import generate_frames
from pydicom.pixels.decoders.base import DecodeRunner, get_decoder
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut
from pydicom.pixels.utils import pixel_array

from ...errors import InputError
from .frames import Frame, no_pixels

_DEFLATED_FRAMES = "1.2.840.10008.1.2.8.1"
_CODECS = {
    uid.RLELossless: "dicomrle",
    **dict.fromkeys((uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1), "jpeg"),
    **dict.fromkeys(uid.JPEGLSTransferSyntaxes, "jpegls"),
    **dict.fromkeys(
        (uid.JPEG2000Lossless, uid.JPEG2000, uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K), "jpeg2k"
    ),
}


def stored_values(frame: Frame) -> np.ndarray:
    """Of every frame in this one's file, indexed (frame, row, column, sample). A mosaic is cut into its tiles."""
    dataset, (rows, columns, samples) = frame.tags[-1], frame.shape
    syntax = dataset.file_meta.TransferSyntaxUID
    name = next((name for name in ("PixelData", "FloatPixelData", "DoubleFloatPixelData") if name in dataset), None)
    if name is None:
        raise no_pixels(frame.path)
    on_disk = dataset.get_item(name, keep_deferred=True)
    if dataset.BitsAllocated == 1 and syntax in (uid.RLELossless, _DEFLATED_FRAMES):
        array = _compressed_bits(dataset)
    elif syntax in (*_CODECS, uid.JPEGBaseline8Bit, *uid.UncompressedTransferSyntaxes):
        array = pixel_array(dataset, decoding_plugin="imagecodecs" if syntax in _CODECS else "pillow")
    else:
        raise InputError(f"{frame.path} is compressed as {syntax.name}, which is not read; export it uncompressed.")
    dataset[name] = on_disk  # or every file's bytes would stay in memory
    tiles = array.reshape(-1, rows, dataset.Columns // columns, columns, samples).swapaxes(1, 2)
    return tiles.reshape(-1, *frame.shape)


def real_values(stored: np.ndarray, frame: Frame) -> np.ndarray:
    """In the modality's units, with white high. Each frame has a scale of its own."""
    dataset, kind = frame.tags[-1], frame.text("PhotometricInterpretation")
    if kind == "PALETTE COLOR":
        colours = apply_color_lut(stored[..., 0], dataset)[..., :3]
        return (colours >> 8).astype(np.uint8) if colours.itemsize > 1 else colours
    if stored.shape[-1] > 1:
        return stored.astype(stored.dtype.newbyteorder("="))
    if kind == "MONOCHROME1":
        stored = (2**dataset.BitsStored - 1 if stored.dtype.kind == "u" else -1) - stored
    if "ModalityLUTSequence" in dataset:
        return apply_modality_lut(stored, dataset).astype(np.float32)
    values = stored.astype(np.result_type(stored.dtype, np.float32))
    values *= frame.number("RescaleSlope", "DoseGridScaling") or 1
    values += frame.number("RescaleIntercept")
    return values


def _compressed_bits(dataset: Dataset) -> np.ndarray:
    """pydicom does not yet unpack the compressed frames of a binary segmentation.

    Run-length encoding takes a byte for each pixel, though some writers pack eight into one, as for deflation.
    """
    count, frames = dataset.Rows * dataset.Columns, []
    for data in generate_frames(dataset.PixelData, number_of_frames=int(dataset.get("NumberOfFrames") or 1)):
        if dataset.file_meta.TransferSyntaxUID == _DEFLATED_FRAMES:
            plain = np.frombuffer(zlib.decompressobj(-zlib.MAX_WBITS).decompress(data, count), np.uint8)
        else:
            plain = np.frombuffer(_decoded(uid.RLELossless, data, "u1"), np.uint8)
        frames.append((np.unpackbits(plain, bitorder="little") if plain.size < count else plain)[:count])
    return np.array(frames)


def _decoded(syntax: uid.UID, *data: Any, **options: str) -> Any:
    import imagecodecs  # only compressed files need it

    return getattr(imagecodecs, f"{_CODECS[syntax]}_decode")(*data, **options)


def is_available(syntax: str) -> bool:
    return syntax in _CODECS


def decode_frame(data: bytes, runner: DecodeRunner) -> bytes:
    syntax, colours = runner.transfer_syntax, runner.photometric_interpretation
    if syntax == uid.RLELossless:
        runner.set_option("planar_configuration", 1)
        return bytes(_decoded(syntax, data, f"<u{runner.bits_allocated // 8}"))
    # pydicom converts the colours itself, except those that are part of JPEG 2000.
    as_stored = syntax in uid.JPEGTransferSyntaxes and runner.samples_per_pixel == 3
    array = _decoded(syntax, data, **{"colorspace": "RGB", "outcolorspace": "RGB"} if as_stored else {})
    if array.ndim == 3 and array.shape[0] == 3 != array.shape[2]:
        array = np.moveaxis(array, 0, -1)
    if colours in ("YBR_ICT", "YBR_RCT"):
        runner.set_option("photometric_interpretation", "RGB")
    runner.set_option("planar_configuration", 0)
    runner.set_option("bits_allocated", 8 * array.itemsize)
    return bytes(array.tobytes())


for _syntax in _CODECS:
    get_decoder(_syntax).add_plugin("imagecodecs", (__name__, decode_frame.__name__))
