//! A set of leaves that is small whether it has few or most of them.

/// A bit for each leaf, lowest first. A run of zero bytes is stored as one zero and then the run's length,
/// and a run at the end is left out. Files and pages hold these bytes as they are.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LeafSet(pub Vec<u8>);

impl LeafSet {
    pub fn of(is_member: &[bool]) -> Self {
        let (mut bytes, mut zeros) = (Vec::new(), 0usize);
        for eight in is_member.chunks(8) {
            let byte = eight.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit));
            while byte != 0 && zeros > 0 {
                let run = u8::try_from(zeros).unwrap_or(u8::MAX);
                bytes.extend([0, run]);
                zeros -= usize::from(run);
            }
            if byte == 0 { zeros += 1 } else { bytes.push(byte) }
        }
        Self(bytes)
    }

    /// The leaves in the set, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        let (mut bytes, mut next) = (self.0.iter(), 0);
        let placed = std::iter::from_fn(move || {
            let (first, byte) = (next, *bytes.next()?);
            next += 8 * usize::from(if byte == 0 { *bytes.next()? } else { 1 });
            Some((first, byte))
        });
        placed.flat_map(|(first, byte)| {
            (0..8).filter(move |bit| byte >> bit & 1 == 1).map(move |bit| first + bit)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_come_back_across_gaps_of_any_length() {
        for members in [vec![], vec![0, 7, 8], vec![2040, 2048, 4095, 9000], (0..9001).collect()] {
            let is_member: Vec<bool> = (0..9001).map(|leaf| members.contains(&leaf)).collect();
            assert_eq!(LeafSet::of(&is_member).iter().collect::<Vec<_>>(), members);
        }
    }
}
