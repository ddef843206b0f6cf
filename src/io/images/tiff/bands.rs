//! A TIFF's samples, from its strips or tiles.

use tiff::decoder::{ChunkType, DecodingResult};
use tiff::tags::Tag;

use super::directory::{Directory, TiffDecoder};
use super::{PACK_BITS, UNCOMPRESSED, fault};
use crate::io::Problem;
use crate::io::images::Layout;
use crate::workers::checkpoint;

const FAX_4: usize = 4;
const LZW: usize = 5;
const DEFLATE: [usize; 2] = [8, 32946];
/// One byte of LZW, Deflate or PackBits data expands to at most this many.
const MOST_EXPANSION: u64 = 4096;

/// Reads each band's samples, row after row. A block that the file omits is filled with `blank`.
pub(super) fn read(
    directory: &Directory,
    mut decoder: TiffDecoder,
    blank: f64,
) -> Result<Vec<Vec<f64>>, Problem> {
    let ([width, height], colour) = (directory.size(), decoder.colortype()?);
    let (count, bits) = (usize::from(colour.num_samples()), usize::from(colour.bit_depth()));
    Layout::new(width, height, count)?;
    if !bits.is_power_of_two() || bits > 64 {
        return Err(Problem::unsupported(format!("a TIFF of {bits}-bit samples is not read")));
    }
    let interleaved = if directory.get(Tag::PlanarConfiguration) == Some(2) { 1 } else { count };
    let (block_width, block_height) = decoder.chunk_dimensions();
    let (block_width, block_height) = (block_width as usize, block_height as usize);
    let (across, down) = (width.div_ceil(block_width), height.div_ceil(block_height));
    let stored = stored_blocks(directory, &mut decoder, interleaved * bits)?;
    if directory.get(Tag::FillOrder) == Some(2) {
        // The bit order applies to the compressed bytes. It spoils the tags, which have been read.
        decoder.inner().get_mut().iter_mut().for_each(|byte| *byte = byte.reverse_bits());
    }

    let mut bands: Vec<_> = (0..count).map(|_| vec![blank; width * height]).collect();
    for block in stored {
        checkpoint();
        let data = decoder.read_chunk(block as u32)?;
        let (left, top) = (block % across * block_width, block / across % down * block_height);
        let columns = block_width.min(width - left);
        // A row of samples that are smaller than a byte is padded to a whole byte.
        let row_length = (block_width * interleaved * bits).next_multiple_of(8) / bits;
        let first_band = block / (across * down);
        for (k, band) in bands[first_band..][..interleaved].iter_mut().enumerate() {
            for (y, row) in band.chunks_mut(width).skip(top).take(block_height).enumerate() {
                for (x, value) in row[left..][..columns].iter_mut().enumerate() {
                    *value = sample(&data, y * row_length + x * interleaved + k, bits);
                }
            }
        }
    }
    Ok(bands)
}

/// Lists the blocks that the file holds. Each must be long enough for its pixels, so that a false
/// size is refused before anything is allocated for it.
fn stored_blocks(
    directory: &Directory,
    decoder: &mut TiffDecoder,
    pixel_bits: usize,
) -> Result<Vec<usize>, Problem> {
    let (offsets, lengths) = match decoder.get_chunk_type() {
        ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
        ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts),
    };
    let (offsets, lengths) = (decoder.get_tag_u64_vec(offsets)?, decoder.get_tag_u64_vec(lengths)?);
    let row_bytes = (u64::from(decoder.chunk_dimensions().0) * pixel_bits as u64).div_ceil(8);
    let expansion = match directory.compression() {
        UNCOMPRESSED => 1,
        // A row may take one bit, and has at most 65,535 pixels.
        FAX_4 => 8 * row_bytes.min(1 << 13),
        code if code == LZW || code == PACK_BITS || DEFLATE.contains(&code) => MOST_EXPANSION,
        code => return Err(unread_compression(code)),
    };
    let (file_size, mut stored) = (decoder.inner().get_ref().len() as u64, Vec::new());
    for (block, place) in offsets.into_iter().zip(lengths).enumerate() {
        let (offset, length) = place;
        if place == (0, 0) {
            continue;
        }
        let size = row_bytes.saturating_mul(decoder.chunk_data_dimensions(block as u32).1.into());
        if offset == 0 || offset.saturating_add(length) > file_size || size > length * expansion {
            return Err(fault(format!("block {block} lacks some of its pixels")));
        }
        stored.push(block);
    }
    Ok(stored)
}

fn unread_compression(code: usize) -> Problem {
    let name = match code {
        2 | 3 => "Group 3 fax".into(),
        6 | 7 => "JPEG".into(),
        34887 => "LERC".into(),
        34925 => "LZMA".into(),
        50000 => "Zstandard".into(),
        50001 => "WebP".into(),
        _ => format!("type {code}"),
    };
    Problem::unsupported(format!(
        "a TIFF with {name} compression is not read; save it with LZW or Deflate"
    ))
}

fn sample(data: &DecodingResult, at: usize, bits: usize) -> f64 {
    match data {
        DecodingResult::U8(data) if bits < 8 => {
            (data[at * bits / 8] << (at * bits % 8) >> (8 - bits)).into()
        }
        DecodingResult::I8(data) if bits < 8 => {
            (data[at * bits / 8] << (at * bits % 8) >> (8 - bits)).into()
        }
        DecodingResult::U8(data) => data[at].into(),
        DecodingResult::U16(data) => data[at].into(),
        DecodingResult::U32(data) => data[at].into(),
        DecodingResult::U64(data) => data[at] as f64,
        DecodingResult::I8(data) => data[at].into(),
        DecodingResult::I16(data) => data[at].into(),
        DecodingResult::I32(data) => data[at].into(),
        DecodingResult::I64(data) => data[at] as f64,
        DecodingResult::F16(data) => data[at].into(),
        DecodingResult::F32(data) => data[at].into(),
        DecodingResult::F64(data) => data[at],
    }
}
