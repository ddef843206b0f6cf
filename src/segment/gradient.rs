//! An image's pixels as a graph, weighted so that borders follow its edges.

use super::{GraphError, PartitionTree, check_count};
use crate::maps::Grid;

impl PartitionTree {
    /// Finds the regions of an image of one channel or more. The elements are its pixels, row by
    /// row.
    ///
    /// Each pixel is joined to the four beside it, and the weight is the gradient between them: the
    /// Euclidean distance between their colours. Pixels that are `missing` or not finite are joined
    /// only to each other, so each hole stays one region until the root.
    pub fn of_image(
        channels: &[Grid<f64>],
        missing: Option<&Grid<bool>>,
    ) -> Result<Self, GraphError> {
        let first = channels.first().ok_or(GraphError::ElementCount(0))?;
        let (width, height) = (first.width(), first.height());
        let sizes = channels.iter().map(|grid| (grid.width(), grid.height()));
        let mut sizes = sizes.chain(missing.map(|grid| (grid.width(), grid.height())));
        if sizes.any(|size| size != (width, height)) {
            return Err(GraphError::UnequalGrids);
        }
        check_count(width * height)?;
        let mut holes = missing.map_or(vec![false; width * height], |grid| grid.values().into());
        for channel in channels {
            holes.iter_mut().zip(channel.values()).for_each(|(hole, x)| *hole |= !x.is_finite());
        }
        let edge = |a: usize, b: usize| {
            let step = |channel: &Grid<f64>| channel.values()[a] - channel.values()[b];
            let weight = match channels {
                _ if holes[a] != holes[b] => return None,
                _ if holes[a] => 0.0,
                [grey] => step(grey).abs(),
                _ => channels.iter().map(|channel| step(channel).powi(2)).sum::<f64>().sqrt(),
            };
            Some((a as u32, b as u32, weight))
        };
        let edges_of = |row: usize| {
            let (start, end) = (row * width, (row + 1) * width);
            let along = (start + 1..end).filter_map(move |at| edge(at - 1, at));
            along.chain((start.max(width)..end).filter_map(move |at| edge(at - width, at)))
        };
        Ok(Self::of_sound_graph(width * height, (0..height).flat_map(edges_of)))
    }
}
