//! The list of images in a TIFF, and a decoder that gives one image's samples as they are stored.
//!
//! The `tiff` crate refuses palettes and masks, inverts white-is-zero, and misapplies the predictor
//! when it drops a band. It does none of that to grey bands, so it reads a copy that says "grey".

use std::io::Cursor;
use std::ops::Range;

use tiff::ColorType;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::Tag;

use super::{BLACK_IS_ZERO, PACK_BITS, UNCOMPRESSED, fault};
use crate::io::Problem;
use crate::maps::MAX_SAMPLES;

/// No more images are listed than this. A mask comes soon after its image, so none is missed.
const MOST_IMAGES: usize = 64;

/// The tags by which samples are found in the decoder's blocks.
const LAYOUT_TAGS: [Tag; 6] = [
    Tag::ImageWidth,
    Tag::ImageLength,
    Tag::TileWidth,
    Tag::SamplesPerPixel,
    Tag::PlanarConfiguration,
    Tag::Compression,
];

// These are the codes for the types of a tag's values.
const BYTE: usize = 1;
const SHORT: usize = 3;
const LONG: usize = 4;

pub(super) type TiffDecoder = Decoder<Cursor<Vec<u8>>>;

/// The tags of one image.
pub(super) struct Directory<'a> {
    file: &'a [u8],
    start: usize,
    entries: Range<usize>,
}

/// The size of an offset, which is larger in a BigTIFF. The first offset also lies this far in.
fn offset_size(file: &[u8]) -> usize {
    if file[2..4].contains(&43) { 8 } else { 4 }
}

fn entry_size(file: &[u8]) -> usize {
    4 + 2 * offset_size(file)
}

fn integer(file: &[u8], at: usize, size: usize) -> Result<usize, Problem> {
    let bytes = file.get(at..).and_then(|rest| rest.get(..size));
    let bytes = bytes.ok_or_else(|| fault("its list of tags runs past its end"))?.iter();
    let append = |high: usize, &low: &u8| high.saturating_mul(256) | usize::from(low);
    Ok(if file[0] == b'I' { bytes.rfold(0, append) } else { bytes.fold(0, append) })
}

fn put_integer(file: &mut [u8], field: Range<usize>, value: usize) {
    let size = field.len();
    match file[0] {
        b'I' => file[field].copy_from_slice(&(value as u64).to_le_bytes()[..size]),
        _ => file[field].copy_from_slice(&(value as u64).to_be_bytes()[8 - size..]),
    }
}

impl<'a> Directory<'a> {
    /// Lists the directories of a file, in order. There is at least one.
    pub fn list(file: &'a [u8]) -> Result<Vec<Self>, Problem> {
        let size = offset_size(file);
        let count_size = if size == 8 { 8 } else { 2 };
        let (mut list, mut start) = (Vec::<Self>::new(), integer(file, size, size)?);
        while start != 0 && list.len() < MOST_IMAGES && list.iter().all(|it| it.start != start) {
            let length = integer(file, start, count_size)?.saturating_mul(entry_size(file));
            let entries = start + count_size..length.saturating_add(start + count_size);
            let next = integer(file, entries.end, size)?;
            list.push(Self { file, start, entries });
            start = next;
        }
        if list.is_empty() { Err(fault("it holds no image")) } else { Ok(list) }
    }

    fn entries(&self) -> impl Iterator<Item = usize> + use<> {
        self.entries.clone().step_by(entry_size(self.file))
    }

    fn entry(&self, tag: Tag) -> Option<usize> {
        self.entries().find(|&entry| integer(self.file, entry, 2).ok() == Some(tag.to_u16().into()))
    }

    /// The value of a tag that holds one integer.
    pub fn get(&self, tag: Tag) -> Option<usize> {
        let (entry, field_size) = (self.entry(tag)?, offset_size(self.file));
        let size = match integer(self.file, entry + 2, 2).ok()? {
            BYTE => 1,
            SHORT => 2,
            LONG => 4,
            _ => field_size,
        };
        integer(self.file, entry + 4 + field_size, size).ok()
    }

    /// Gives a tag another integer in a `copy` of the file, if the image has that tag.
    fn set(&self, copy: &mut [u8], tag: Tag, value: usize) {
        if let Some(entry) = self.entry(tag) {
            let field = entry + 4 + offset_size(self.file);
            put_integer(copy, entry + 2..entry + 4, LONG);
            put_integer(copy, field..field + 4, value);
        }
    }

    pub fn size(&self) -> [usize; 2] {
        [Tag::ImageWidth, Tag::ImageLength].map(|tag| self.get(tag).unwrap_or(0))
    }

    pub fn compression(&self) -> usize {
        self.get(Tag::Compression).unwrap_or(UNCOMPRESSED)
    }

    /// Makes a decoder of this image, which takes all bands as grey and gives whole rows of a tile.
    pub fn decoder(&self) -> Result<TiffDecoder, Problem> {
        let size = offset_size(self.file);
        // The decoder allocates for a tag's values before it reads them.
        for entry in self.entries() {
            if integer(self.file, entry + 4, size)? > self.file.len() {
                return Err(fault("a tag has more values than the file has bytes"));
            }
        }
        let mut copy = self.file.to_vec();
        put_integer(&mut copy, size..2 * size, self.start);
        self.set(&mut copy, Tag::PhotometricInterpretation, BLACK_IS_ZERO);
        // In libtiff, only LZW and Deflate heed the predictor.
        if let UNCOMPRESSED | PACK_BITS = self.compression() {
            self.set(&mut copy, Tag::Predictor, 1);
        }
        // The decoder reads a tile that overhangs the right edge row by row, and then may fail on
        // the last codes of sound LZW. In a wider image, no tile overhangs.
        let tile_width =
            self.get(Tag::TileWidth).filter(|_| self.entry(Tag::TileOffsets).is_some());
        let width = self.size()[0].checked_next_multiple_of(tile_width.unwrap_or(1)).unwrap_or(0);
        self.set(&mut copy, Tag::ImageWidth, width);
        let mut limits = Limits::default();
        limits.decoding_buffer_size = MAX_SAMPLES * size_of::<f64>();
        limits.intermediate_buffer_size = self.file.len();
        let mut decoder = Decoder::new(Cursor::new(copy))?.with_limits(limits);
        // A damaged file may give a tag twice, or in a form that the decoder reads in another way.
        for tag in LAYOUT_TAGS {
            let expected = if tag == Tag::ImageWidth { Some(width) } else { self.get(tag) };
            if decoder.find_tag_unsigned(tag)? != expected {
                return Err(fault(format!("its {tag:?} tag has two meanings")));
            }
        }
        match decoder.colortype()? {
            ColorType::Gray(_) | ColorType::Multiband { .. } => Ok(decoder),
            _ => Err(fault("its PhotometricInterpretation tag has two meanings")),
        }
    }
}
