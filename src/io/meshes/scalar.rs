//! Numbers as binary files store them.

/// A type of number, with its width in bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Single,
    Double,
}

impl Scalar {
    pub fn width(self) -> usize {
        match self {
            Self::Signed(width) | Self::Unsigned(width) => width,
            Self::Single => 4,
            Self::Double => 8,
        }
    }

    /// Reads a number from exactly its [`width`](Self::width) in bytes.
    pub fn read(self, bytes: &[u8], is_big_endian: bool) -> f64 {
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = match is_big_endian {
            true => bytes.iter().fold(0, append),
            false => bytes.iter().rfold(0, append),
        };
        match self {
            Self::Signed(width) => ((bits << (64 - 8 * width)) as i64 >> (64 - 8 * width)) as f64,
            Self::Unsigned(_) => bits as f64,
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }
}
