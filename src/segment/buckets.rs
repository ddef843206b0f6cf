//! Numbers sorted by a small key, in two flat arrays.

#[derive(Clone, Debug)]
pub(super) struct Buckets {
    starts: Vec<usize>,
    values: Vec<u32>,
}

impl Buckets {
    /// Sorts entries of a key, which is below `keys`, and a value. Each bucket keeps their order.
    pub fn new(keys: usize, entries: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        // Each count is stored two slots on, so that the filling below moves each start to its own
        // slot.
        let mut starts = vec![0; keys + 2];
        entries.clone().for_each(|(key, _)| starts[key as usize + 2] += 1);
        (1..starts.len()).for_each(|key| starts[key] += starts[key - 1]);
        let mut values = vec![0; starts[keys + 1]];
        entries.for_each(|(key, value)| {
            let next = &mut starts[key as usize + 1];
            values[*next] = value;
            *next += 1;
        });
        Self { starts, values }
    }

    pub fn get(&self, key: u32) -> &[u32] {
        &self.values[self.starts[key as usize]..self.starts[key as usize + 1]]
    }
}
